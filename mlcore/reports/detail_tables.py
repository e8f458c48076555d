"""What a reviewer asks for next: intervals, what tuning did, each label, each row, and times."""

from collections import Counter

import pandas as pd

from mlcore.data.errors import counted
from mlcore.evaluation.context import Context
from mlcore.evaluation.differences import BETTER, CANNOT_TELL, LEVEL, WORSE
from mlcore.evaluation.metrics import KNOWN_METRICS
from mlcore.experiments.dependence import RIVALS, YES, Question
from mlcore.experiments.evidence import Evidence
from mlcore.experiments.pairs import BOOTSTRAP, pair_differences
from mlcore.experiments.results import Part, Results
from mlcore.models.table import label_lists, prediction_table
from mlcore.reports.exhibits import MISSING, ReportTable, best_cells, number

# As many as fit on a printed page. The CSV file has all.
PAGE_ROWS = 45


def intervals_table(
    results: Results, part: Part, metric: str, most: int | None = PAGE_ROWS
) -> ReportTable | None:
    """Past ``most`` rows it shows only the pairs with the first method."""
    data = pair_differences(results, part, metric)
    if data.empty:
        return None
    shown, is_long = data, most is not None and len(data) > most
    if is_long:
        shown = data[data["first"] == data["first"].iloc[0]].iloc[:most]
    several = len(results.datasets) > 1
    rows = [
        [pair["dataset"]] * several
        + [
            part.titles[pair["first"]],
            part.titles[pair["second"]],
            *_interval(pair),
            pair["verdict"],
        ]
        for pair in shown.to_dict("records")
    ]
    note = (
        f"The first's value less the second's, by the {' or the '.join(data['test'].unique())}. A "
        f"data set's intervals hold together at {LEVEL:.0%} (Bonferroni). Too close to call does "
        "not mean equal."
    )
    if (data["test"] == BOOTSTRAP).any():
        note += " The bootstrap covers the luck of the test rows, not that of the training rows."
    if (data["verdict"] == CANNOT_TELL).any():
        note += (
            " One split cannot tell without each row's scores, or with under ten rows or groups."
        )
    header = ["Data set"] * several + ["First", "Second", "Difference", "Interval", "The first is"]
    decided = shown["verdict"].isin([BETTER, WORSE])
    return ReportTable(
        slug=f"intervals_{metric}",
        title=f"Differences in {KNOWN_METRICS[metric].heading}",
        note=note + f" The CSV file has all {len(data):,} pairs." * is_long,
        header=header,
        rows=rows,
        data=data,
        context=results.context,
        bold={(row, len(header) - 1) for row, is_decided in enumerate(decided) if is_decided},
        names=2 + several,
    )


def intervals_verdict(table: ReportTable) -> str:
    words, title = table.data["verdict"], KNOWN_METRICS[table.data["metric"].iloc[0]].title
    if (words == CANNOT_TELL).all():
        return "One split cannot tell these methods apart."
    clear = int(words.isin([BETTER, WORSE]).sum())
    verb = "differs" if clear == 1 else "differ"
    return f"On {title}, {clear or 'none'} of {counted(len(words), 'pair')} {verb} beyond noise."


def tuning_tables(results: Results) -> list[ReportTable]:
    """Tuned beside untuned, and what each split chose. Without tuning there are none."""
    evidence = results.evidence
    if evidence is None or evidence.choices.empty:
        return []
    variants = {variant.name: variant for variant in results.experiment.variants()}
    chosen: dict[tuple[str, str], list[str]] = {}
    by_split = []
    for outcome in evidence.outcomes:
        if choice := outcome.choice:
            dataset, method, split = (outcome.trial.tags[k] for k in ("dataset", "method", "split"))
            letters = variants[method].letters
            text = ", ".join(f"{letters[name]} = {_value(v)}" for name, v in choice.setting.items())
            chosen.setdefault((dataset, method), []).append(text)
            scores = [number(value, 3) for value in (choice.score, choice.default_score)]
            by_split.append([dataset, variants[method].title, text, str(split), *scores])
    values = evidence.untuned
    means = values.groupby(["dataset", "method", "metric"])[["tuned", "untuned"]].mean()
    rows = []
    for (dataset, method), texts in chosen.items():
        tune = variants[method].entry.tune
        assert tune
        tuned, untuned = (means.at[(dataset, method, tune.metric), k] for k in means.columns)
        ((usual, count),) = Counter(texts).most_common(1)
        names = [dataset, variants[method].title, f"{usual} ({count} of {len(texts)})"]
        figures = [number(value, 3) for value in map(float, (tuned, untuned))]
        rows.append([*names, KNOWN_METRICS[tune.metric].heading, *figures])
    metrics = {
        *results.experiment.metrics,
        *(v.entry.tune.metric for v in variants.values() if v.entry.tune),
    }
    beside = ReportTable(
        slug="tuned_and_untuned",
        title="Tuned and untuned",
        note="Means on the test rows, of the metric that was tuned for. The CSV file has every "
        "split and metric.",
        header=["Data set", "Method", "Chosen most often", "Metric", "Tuned", "Untuned"],
        rows=rows,
        data=values[values["metric"].isin(metrics)],
        context=results.context,
        names=3,
    )
    choices = ReportTable(
        slug="chosen_settings",
        title="The setting that each split chose",
        note="Inner scores are from the training rows alone. As the best of many, the choice's "
        "flatters." + f" The CSV file has all {len(by_split):,}." * (len(by_split) > PAGE_ROWS),
        header=["Data set", "Method", "Chosen", "Split", "Inner score", "Untuned"],
        rows=by_split[:PAGE_ROWS],
        data=evidence.choices,
        context=results.context,
        names=3,
    )
    return [beside, choices]


def label_table(results: Results, part: Part, dataset: str) -> ReportTable | None:
    data = results.evidence.per_label(dataset, list(part.titles)) if results.evidence else None
    if data is None or data.empty:
        return None
    values = data.pivot_table("f1", ["label", "rows"], "method", sort=False)
    values = values.sort_index(level="rows", ascending=False, sort_remaining=False, kind="stable")
    shown = values.iloc[:PAGE_ROWS]
    return ReportTable(
        slug=f"labels_{list(results.datasets['dataset']).index(dataset) + 1}",
        title=f"Each label's F1 on {dataset}",
        note="Means over the splits, with the commonest label first and the best in bold. A label "
        "that no test row has, and none is given, counts 1. The CSV file has precision, recall, "
        f"AUC and average precision too, for all {counted(len(values), 'label')}.",
        header=["Label", "Rows", *map(part.titles.__getitem__, values.columns)],
        rows=[
            [label, f"{count:,}", *(number(value, 3) for value in row)]
            for (label, count), row in zip(shown.index, shown.to_numpy(), strict=True)
        ],
        data=data,
        context=results.context,
        bold={(row, column + 1) for row, column in best_cells(-shown.round(12))},
    )


def row_scores(evidence: Evidence, dataset: str, methods: list[str]) -> pd.DataFrame:
    """A row for each method, split and test row. ``row`` counts from 0 within the data set."""
    frames = []
    for method in methods:
        for trial, predicted, scores in evidence.answers(dataset, method):
            data, test = trial.data, trial.split.test
            place = {"dataset": dataset, "method": method, "split": trial.tags["split"]}
            carried = {
                f"{name} (input)" if name in (*place, "row") else name: values[test]
                for name, values in data.identifiers.items()
                if name not in data.texts
            }
            truth = label_lists(data.Y[test], data.label_names)
            table = prediction_table(scores, predicted, data.label_names, carried, truth, test)
            frames.append(pd.concat([pd.DataFrame(place, table.index), table], axis=1))
    if not frames:
        return pd.DataFrame(columns=["dataset", "method", "split", "row"])
    return pd.concat(frames, ignore_index=True)


def times_table(results: Results, times: pd.DataFrame) -> ReportTable:
    titles = results.everything.titles
    return ReportTable(
        slug="times",
        title="Seconds to fit and to predict",
        note="One new fit on the first split, alone and on one thread of this machine. It leaves "
        "out the inner fits of tuning and of learned thresholds.",
        header=["Data set", "Method", "Fit", "Predict"],
        rows=[
            [dataset, titles[method], number(fit, 3), number(predict, 3)]
            for dataset, method, fit, predict, *_ in times.itertuples(index=False)
        ],
        data=times,
        context=results.context,
        names=2,
    )


def dependence_table(question: Question, answers: pd.DataFrame) -> ReportTable:
    rows = [
        [KNOWN_METRICS[row["metric"]].heading, f"{row['answer'].capitalize()}: {row['reason']}"]
        + [number(row[name], 3) for name in ("br", *RIVALS)]
        + _interval(row)[1:]
        for row in answers.to_dict("records")
    ]
    return ReportTable(
        slug="dependence",
        title="Does modelling label dependence help?",
        note="The interval is of the better of the two, less BR. A gain counts only if BR over "
        "random forests does not match it, as a chain can also make up for too simple a learner.",
        header=["Metric", "Answer", "BR", "Chain", "Labelsets", "Interval"],
        rows=rows,
        data=answers,
        context=Context(question.describe()),
        bold={(row, 1) for row, answer in enumerate(answers["answer"]) if answer == YES},
        names=2,
    )


def _interval(row: dict) -> list[str]:
    """The difference and its interval, with a decimal more where an end would read as 0."""
    ends = [row["low"], row["high"]]
    decimals = 4 if any(0 < abs(end) < 0.0005 for end in ends) else 3
    mean, low, high = (number(value, decimals) for value in (row["difference"], *ends))
    return [mean, MISSING if low == MISSING else f"{low} to {high}"]


def _value(value: object) -> str:
    return f"{value:g}" if isinstance(value, float) else str(value)
