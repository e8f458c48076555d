"""The options that put all methods on an equal footing."""

from dataclasses import dataclass

from mlcore.engine.tuning import Tune
from mlcore.evaluation.metrics import KNOWN_METRICS
from mlcore.experiments.experiment import MethodEntry
from mlcore.methods.registry import METHODS
from mlcore.ui.shell import widgets

_LEARNERS = {
    "svm": "Linear SVM",
    "logistic": "Logistic regression",
    "random-forest": "Random forest",
    "xgboost": "XGBoost",
}


@dataclass(frozen=True)
class Footing:
    learner: str
    paper: bool
    tune: Tune | None

    def entry(self, name: str, **held: object) -> MethodEntry:
        """With whatever applies to this method."""
        method = METHODS[name]
        paper = dict(method.paper) if self.paper else {}
        usual = method.defaults(n_labels=2).get("learner", self.learner)
        settings: dict = paper | ({} if usual == self.learner else {"learner": self.learner}) | held
        tune = self.tune if self.tune and self.tune.varied(method, settings) else None
        is_papers = bool(paper) and paper.items() <= settings.items()
        return MethodEntry(name, settings=settings, paper=is_papers, tune=tune)


def learner_control() -> str:
    words = "The classifier inside each method that wraps one."
    return widgets.select("Base learner", "learner", _LEARNERS, help=words)


def footing_control() -> Footing:
    learner, tune = learner_control(), None
    titles = {"none": "No tuning"} | {name: m.title for name, m in KNOWN_METRICS.items()}
    words = "Each split chooses every method's setting on its training rows alone."
    metric = widgets.select("Tune every method for", "tune-for", titles, help=words)
    if metric in KNOWN_METRICS:
        words = "The same for every method. Each costs three fits in each split."
        tune = Tune(metric, widgets.slider("Settings to try", "trials", 2, 50, 10, 1, help=words))
    words = "Where a method's defaults depart from its paper, follow the paper."
    return Footing(learner, widgets.toggle("Closest to the paper", "paper", help=words), tune)
