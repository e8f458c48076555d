"""The views of MLL-BCT's stages 2 and 3, for their page and for the lesson."""
