"""What a run used, written into its experiment so that a replay can tell what has changed."""

import hashlib
from collections.abc import Sequence
from dataclasses import replace

from mlcore.data.dataset import Dataset
from mlcore.engine.recipe import Recipe
from mlcore.engine.versions import software_versions
from mlcore.experiments.experiment import Experiment
from mlcore.experiments.own_modules import Modules
from mlcore.methods.registry import METHODS


def stamped(
    experiment: Experiment, datasets: Sequence[Dataset], modules: Modules | None = None
) -> Experiment:
    """The experiment with its data's hashes, its methods' default settings and all versions.

    The version of a researcher's own module is its hash.
    """
    hashes = {
        path: f"sha256 {hashlib.sha256(_unix(source)).hexdigest()[:16]}"
        for path, source in (modules or {}).items()
    }
    revisions = {
        entry.method: f"revision {METHODS[entry.method].revision}"
        for entry in experiment.methods
        if entry.method
    }
    return replace(
        experiment,
        datasets=[
            replace(entry, sha256=data.fingerprint)
            for entry, data in zip(experiment.datasets, datasets, strict=True)
        ],
        methods=[_with_defaults(entry) for entry in experiment.methods],
        versions=software_versions() | revisions | hashes,
    )


def changes(before: Experiment, now: Experiment) -> list[str]:
    """A sentence for each hash or version that ``before`` recorded and ``now`` does not match."""
    data = [
        f"{old.name or old.path} is not the data that this file recorded. Numbers will differ."
        for old, new in zip(before.datasets, now.datasets, strict=True)
        if old.sha256 not in (None, new.sha256)
    ]
    software = [
        f"{name} is now {now.versions[name]}, but this file recorded {version}. Numbers may differ."
        for name, version in before.versions.items()
        if now.versions.get(name, version) != version
    ]
    return data + software


def _unix(source: bytes) -> bytes:
    return source.replace(b"\r\n", b"\n")


def _with_defaults(entry: Recipe) -> Recipe:
    parameters = METHODS[entry.method].parameters_for(entry.settings) if entry.method else ()
    # An automatic default depends on the data set, so no one value can stand for it.
    defaults = {p.name: p.default for p in parameters if not p.automatic}
    # What the settings give is held, so it would no longer be tuned.
    for parameter in entry.tuned:
        defaults.pop(parameter.name, None)
    return replace(entry, settings={**defaults, **entry.settings})
