"""Lesson 3: three ways to turn a multi-label problem into ordinary ones."""

from collections.abc import Sequence
from typing import Any

import pandas as pd
import plotly.graph_objects as go
import streamlit as st

from mlcore.data.dataset import Dataset
from mlcore.evaluation.metrics import METRICS, Metric, set_metrics
from mlcore.methods.registry import METHODS, Span
from mlcore.plots import style
from mlcore.plots.labelset_tables import listed
from mlcore.ui.lessons.frame import MOST_CORRELATION, LessonStep, beside, question, toy_setting
from mlcore.ui.lessons.toy_photos import toy_photos
from mlcore.ui.shell import elements, results, state, widgets
from mlcore.ui.shell.glossary import explain

N_LABELS, N_TRAIN, N_TEST = 4, 300, 1500
_NOISE = 0.1
_ROWS_SHOWN = 5


def dependence_scores(correlations: Sequence[float], seed: int) -> pd.DataFrame:
    """``correlation``, ``method`` and the set metrics of BR, CC and LP on held-out rows."""
    rows = []
    for correlation in correlations:
        data = toy_photos(
            correlation=correlation,
            noise=_NOISE,
            n_rows=N_TRAIN + N_TEST,
            n_labels=N_LABELS,
            seed=seed,
        )
        for method in (METHODS["br"], METHODS["cc"], METHODS["lp"]):
            model = method.build(n_jobs=1).fit(data.X[:N_TRAIN], data.Y[:N_TRAIN])
            scores = set_metrics(data.Y[N_TRAIN:], model.predict(data.X[N_TRAIN:]))
            rows.append({"correlation": correlation, "method": method.title, **scores})
    return pd.DataFrame(rows)


def dependence_curves(scores: pd.DataFrame, metric: Metric, correlation: float) -> go.Figure:
    lines = [
        {
            "mode": "lines+markers",
            "name": method,
            "x": rows["correlation"].to_numpy(),
            "y": rows[metric.name].to_numpy(),
            "line": {"color": style.colour(number), "dash": style.dash(number)},
            "marker": {"symbol": style.symbol(number), "size": 8},
        }
        for number, (method, rows) in enumerate(scores.groupby("method"))
    ]
    slider = {"type": "line", "x0": correlation, "x1": correlation, "y0": 0, "y1": 1}
    return style.figure(
        lines,
        height=340,
        xaxis={"title": "Label correlation"},
        yaxis={"title": metric.heading, "rangemode": "tozero", "hoverformat": ".3f"},
        shapes=[slider | {"yref": "paper", "line": {"color": style.GREY, "width": 2}}],
        hovermode="x unified",
    )


def _photos() -> Dataset:
    return toy_photos(n_rows=N_TRAIN, n_labels=3, seed=state.current_seed())


def _choose_label(data: Dataset, title: str, default: int) -> int:
    names = dict(enumerate(data.label_names))
    return widgets.segments(title, "target", names, default, help=explain(title))


def _before_and_after(
    data: Dataset, extra: list[int], targets: dict[str, object], whose: str
) -> None:
    """Five unlike photos, and the problem made of them, with ``extra`` labels as features."""
    features = pd.DataFrame(data.X, columns=data.feature_names)
    labels = pd.DataFrame(data.Y, columns=data.label_names)
    rows = labels.drop_duplicates().index[:_ROWS_SHOWN]
    tint = {"background-color": style.faint(style.ORANGE, 0.25)}
    for key, title, inputs, outputs in (
        ("photos", "Five generated photos, with three features and three labels", features, labels),
        (
            "transformed",
            f"What {whose} learns from",
            features.join(labels.iloc[:, extra]),
            pd.DataFrame(targets),
        ),
    ):
        outputs = outputs.add_prefix("→ ")
        shown = inputs.join(outputs).loc[rows].style.format("{:z.1f}", data.feature_names)
        st.caption(f"**{title}** (→ is to be predicted)")
        elements.table(
            shown.set_properties(subset=outputs.columns, **tint), key=key, alt=title, row_height=26
        )


def _binary_relevance() -> None:
    data = _photos()
    words, picture = beside()
    with words:
        st.markdown(
            "An ordinary classifier gives one answer a row. **Binary relevance (BR)** therefore "
            "makes one yes/no problem for each label.\n\n"
            "It is simple and quick, but the model for *beach* never learns that *sea* is there."
        )
        label = _choose_label(data, "Target label", 1)
    name = data.label_names[label]
    with picture:
        _before_and_after(data, [], {name: data.Y[:, label]}, f"the model for {name}")


def _chain() -> None:
    data = _photos()
    words, picture = beside()
    with words:
        st.markdown(
            "A **classifier chain (CC)** puts the labels in a row. Each model gets the earlier "
            "labels as extra features.\n\n"
            "In training those are the true labels. For a new photo they are the chain's own "
            "guesses, so an early mistake is passed on."
        )
        label = _choose_label(data, "Chain link", 2)
    name = data.label_names[label]
    with picture:
        _before_and_after(
            data, list(range(label)), {name: data.Y[:, label]}, f"the link for {name}"
        )


def _powerset() -> None:
    from mlcore.methods.labelsets.label_powerset import powerset_classes

    words, picture = beside()
    with words:
        st.markdown(
            "**Label powerset (LP)** treats each combination of labels as one class, and fits one "
            "multi-class model.\n\n"
            "It sees all dependence, but can only answer with a combination that it has met, and "
            "with many labels most are met once or never."
        )
        data = _photos()
        combinations, classes = powerset_classes(data.Y)
        real = state.current_data()

        def answer() -> str:
            counts = pd.Series(powerset_classes(real.Y)[1]).value_counts()
            return (
                f"{len(counts):,} classes, of $2^{{{real.n_labels}}}$ possible. "
                f"Classes with a single row to learn from: {(counts == 1).sum():,}."
            )

        question(
            "classes",
            f"These three labels make {len(combinations)} classes. How many do the "
            f"{real.n_labels} labels of {elements.literal(real.name)} make?",
            answer,
        )
    meanings = [listed(row.nonzero()[0].tolist(), data.label_names) for row in combinations]
    target = [f"{number}: {meanings[number] or 'no label'}" for number in classes]
    with picture:
        _before_and_after(data, [], {"class": target}, "the one model")


def _dependence() -> None:
    words, picture = beside()
    with words:
        st.markdown(
            "When does ignoring the other labels cost something? The slider ties the labels to a "
            "common cause that **no feature records**. That makes every label harder to predict, "
            "but it also makes them right or wrong together."
        )
        now = toy_setting("correlation")["correlation"]
        titles = {name: METRICS[name].title for name in ("subset_accuracy", "hamming_loss")}
        metric = METRICS[widgets.segments("Metric", "metric", titles, help=explain("Metric"))]
    steps: tuple[Any, ...] = Span(0.0, MOST_CORRELATION, 0.05).values()
    grid = sorted({now, *steps})
    setting = (grid, state.current_seed())
    with picture:
        title = "Fitting BR, CC and LP"
        scores = results.computed("toy", setting, title, lambda: dependence_scores(*setting), 3)
        if scores is None:
            return
        elements.chart(
            dependence_curves(scores, metric, now),
            "Dependence matters where BR falls behind. LP pays for spreading "
            f"{N_TRAIN} generated photos over {2**N_LABELS} classes. {N_TEST:,} more are held out.",
            key="dependence",
            data=scores,
        )
    here = scores[scores["correlation"] == now].set_index("method")
    figures = ", ".join(f"{method} **{value:.3f}**" for method, value in here[metric.name].items())
    words.markdown(f"{metric.title} at {now:g}: {figures}.")

    def answer() -> str:
        br, lp = (here.loc[method] for method in ("BR", "LP"))
        return (
            f"At correlation {now:g}, subset accuracy is {br.subset_accuracy:.3f} for BR and "
            f"{lp.subset_accuracy:.3f} for LP; Hamming loss is {br.hamming_loss:.3f} and "
            f"{lp.hamming_loss:.3f}. Hamming loss judges each label alone, so knowing which labels "
            "go together hardly helps it. Subset accuracy needs the whole combination."
        )

    question("cost", "Raise the correlation to 0.8. On which metric does BR fall behind?", answer)


STEPS = (
    LessonStep("br", "Binary relevance", _binary_relevance),
    LessonStep("chain", "Chain", _chain),
    LessonStep("powerset", "Label powerset", _powerset),
    LessonStep("dependence", "When it matters", _dependence),
)
