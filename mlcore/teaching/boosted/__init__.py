"""What the pictures of MLL-BCT's stages 2 and 3 show, read from fitted models."""
