"""LC-RAKEL, RAkEL and the baselines of that paper."""

from mlcore.methods.registry.declaration import Method

METHODS: tuple[Method, ...] = ()
