"""The views of what lies behind the means: each label, the chosen settings and the times."""

from streamlit.delta_generator import DeltaGenerator

from mlcore.experiments.results import Results
from mlcore.reports.detail_tables import label_table, times_table, tuning_tables
from mlcore.ui.compare.exhibits import show_table
from mlcore.ui.shell import page, widgets
from mlcore.ui.shell.results import computed

VIEWS = {"labels": "Each label", "tuning": "Chosen settings", "times": "Times"}


def show(view: str, results: Results, side: DeltaGenerator) -> None:
    if results.evidence is None:
        page.answer(
            "This view needs the fits, which a saved run does not bring.", "See its report."
        )
    elif view == "labels":
        _show_labels(results, side)
    elif view == "tuning":
        _show_tuning(results)
    else:
        _show_times(results)


def _show_labels(results: Results, side: DeltaGenerator) -> None:
    names = {name: name for name in results.values["dataset"].unique()}
    with side:
        name = widgets.select("Labels of", "on", names) if len(names) > 1 else next(iter(names))
    if table := label_table(results, results.everything, name):
        best = table.data.groupby("label")["f1"].max()
        page.answer(
            f"The hardest label is {best.idxmin()}: no method's F1 passes {best.min():.2f}."
        )
        show_table(table)


def _show_tuning(results: Results) -> None:
    if not (tables := tuning_tables(results)):
        page.answer("Nothing is tuned yet.", "Choose a metric to tune for under More options.")
        return
    page.answer("Each split chose its own setting, without its test rows.")
    for table in tables:
        show_table(table)


def _show_times(results: Results) -> None:
    assert results.evidence
    units = [trial.units[0] for trial in results.evidence.first_trials]
    key = [[unit.key for unit in units], list(results.everything.titles)]
    times = computed(
        "times", key, "Timing each method", results.evidence.times, units, button="Time them"
    )
    if times is None:
        page.answer("No times yet.", "Each method is fitted once more, alone.")
        return
    quickest = str(times.groupby("method")["fit seconds"].sum().idxmin())
    page.answer(f"{results.everything.titles[quickest]} was the quickest to fit.")
    show_table(times_table(results, times))
