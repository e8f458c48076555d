"""MLL-BCT, its cross-fitted form and the plain tree baselines."""

from mlcore.methods.registry.declaration import Method

METHODS: tuple[Method, ...] = ()
