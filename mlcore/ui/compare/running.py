"""An experiment on data that the app has open, run in the background."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from mlcore.data.dataset import Dataset
from mlcore.data.saving import saved_roles
from mlcore.experiments.experiment import DataEntry, Experiment
from mlcore.experiments.own_scores import file_stem
from mlcore.experiments.preparation import make_trials, settled
from mlcore.experiments.results import Results, results_of
from mlcore.ui.shell import page, results, sources, state


@dataclass(frozen=True)
class Shown:
    """The results on the page.

    Attributes
    ----------
    datasets : loads those of their data sets that this visitor can open.
    uploads : the visitor's own data sets, by the path that the experiment file gives them.
    """

    results: Results
    datasets: Callable[[], list[Dataset]]
    uploads: Mapping[str, Dataset] = field(default_factory=dict)


def run_live(
    experiment: Experiment, names: Sequence[str], *, button: str, ask: bool = False
) -> Shown | None:
    """``experiment`` on the sources of these names, as far as it has come."""
    datasets: list[Dataset] = []
    entries: list[DataEntry] = []
    uploads = {}
    sample = state.current_sample()
    for number, name in enumerate(names, 1):
        whole, data = sources.load(name), sources.load(name, sample)
        entry = DataEntry(name, rows=None if data is whole else sample)
        if name.startswith(sources.UPLOAD):
            title = whole.name
            # An upload may be called anything, even what another set is called.
            if title in names or any(title == earlier.name for earlier in entries):
                title += f" ({number})"
                data = replace(data, name=data.name.replace(whole.name, title, 1))
            # It has no name outside this browser, so the export brings it along.
            path = f"data/{file_stem(number, whole)}.zip"
            entry, uploads[path] = replace(entry, name=title, path=Path(path)), whole
            entry = replace(entry, columns=saved_roles(whole))
        datasets.append(data)
        entries.append(entry)
    experiment = settled(replace(experiment, datasets=entries), datasets)
    trials = make_trials(experiment, datasets)
    outcomes = results.outcomes("compare", experiment.title, trials, button=button, ask=ask)
    found = results_of(experiment, datasets, outcomes, store=state.result_store())
    if found.values.empty:
        page.answer("No answer yet.", f"The plan: {experiment.describe()}")
        return None
    return Shown(found, lambda: datasets, uploads)


def finished(found: Results) -> Shown:
    """Results from elsewhere. Of their data, only sets that the app lists anyway are opened."""

    def datasets() -> list[Dataset]:
        named = zip(found.experiment.datasets, found.datasets["dataset"], strict=True)
        return [
            replace(sources.load(str(entry.name), entry.rows or 0), name=title)
            for entry, title in named
            if entry.name in sources.choices()
        ]

    return Shown(found, datasets)
