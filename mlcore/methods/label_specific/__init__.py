"""MLL-BCT's rivals, which also make or select features for each label."""
