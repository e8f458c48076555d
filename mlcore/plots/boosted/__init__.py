"""Pictures of MLL-BCT's stages 2 and 3."""
