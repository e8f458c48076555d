"""MLL-BCT's rivals, which also make or select features for each label."""

from mlcore.methods.registry.declaration import Method

METHODS: tuple[Method, ...] = ()
