"""Results without a fit."""

from xml.etree import ElementTree

import numpy as np
import pandas as pd

from mlcore.engine.recipe import Recipe
from mlcore.evaluation.splits import Protocol
from mlcore.experiments.experiment import DataEntry, Experiment
from mlcore.experiments.results import KEY_COLUMNS, STATISTICS, Results

AWKWARD = ["**x** $a$", "<b>&_#%^~\\{", "![](x)|", "593.70", "=1+1", "[a]--'' \"é\""]


def made_up(methods, datasets, lead=0.05, metrics=("micro_f1",)):
    """Each method leads the next by ``lead`` on every data set, under a little noise."""
    noise = np.random.default_rng(0)
    rows = [
        (dataset, method, split, metric, 0.9 - lead * place + noise.normal(0, 0.001))
        for dataset in datasets
        for place, method in enumerate(methods)
        for split in range(2)
        for metric in metrics
    ]
    experiment = Experiment(
        [DataEntry(name) for name in datasets],
        [Recipe("br", name=name) for name in methods],
        Protocol("folds", 2),
        metrics=list(metrics),
        title="<script>x</script>",
    )
    statistics = pd.DataFrame({"dataset": datasets, **dict.fromkeys(STATISTICS, 3.0)})
    return Results(experiment, pd.DataFrame(rows, columns=[*KEY_COLUMNS, "value"]), statistics)


def svg_texts(content):
    """A name that takes two lines is whole in its title."""
    texts = ElementTree.fromstring(content).findall(".//{*}text")
    return [text.text or text.findtext("{*}title") for text in texts]


def standings_of(results):
    return results.standings(results.parts["methods"])["micro_f1"]
