"""The views of the CF-Tree, for its own page and for the lesson on MLL-BCT."""
