"""A methods paragraph and its BibTeX, made from what was run.

A reference has only the fields that a method's docstring or the catalogue gives, which for most
are the authors and the year.
"""

import inspect
import re
from collections.abc import Mapping
from dataclasses import dataclass, field

from mlcore.data.errors import counted
from mlcore.data.sources import catalogue
from mlcore.engine.units import INNER_FOLDS
from mlcore.evaluation.differences import LEVEL
from mlcore.evaluation.metrics import KNOWN_METRICS
from mlcore.evaluation.significance import MIN_DATASETS
from mlcore.experiments.experiment import Variant
from mlcore.experiments.results import Results
from mlcore.methods.registry import METHODS
from mlcore.reports.table_formats import latex_text

TEXT_FILE, LATEX_FILE, BIBTEX_FILE = "methods.txt", "methods.tex", "references.bib"
_RULES = {
    "fixed": "each method's own fixed threshold",
    "cardinality": "one threshold, matched to the label cardinality on inner folds",
    "per-label": "a threshold for each label, of best F1 on inner folds",
}


@dataclass(frozen=True)
class Reference:
    authors: str
    year: str = ""
    more: Mapping[str, str] = field(default_factory=dict)

    @property
    def key(self) -> str:
        return re.sub("[^a-z]", "", self.authors.replace(",", " ").split()[0].lower()) + self.year

    def bibtex(self, subject: str) -> str:
        authors = re.sub(", | and ", " and ", self.authors).replace(" et al.", " and others")
        fields = {"author": authors, "year": self.year, **self.more}
        if "title" not in fields:
            fields["note"] = f"The source of {subject}. Add the title and venue"
        lines = [f"  {name} = {{{latex_text(text)}}},\n" for name, text in fields.items() if text]
        return f"@{'article' if 'journal' in fields else 'misc'}{{{self.key},\n{''.join(lines)}}}\n"


_IN_FULL = {
    "lc-rakel": Reference(
        "Jin, Zhang and Zhou",
        "2016",
        {
            "title": "An improved RAKEL method for multilabel classification",
            "journal": "Journal of Zhejiang Normal University",
            "doi": "10.16218/j.issn.1001-5051.2016.04.005",
        },
    ),
    "mll-bct": Reference(
        "Wang, Yu, Sun and Deng",
        more={"title": "Multi-label learning based on boosting clustering trees"},
    ),
    "reel": Reference(
        "Chen and Zhang",
        "2019",
        {"title": "Multi-Label Learning with Regularization Enriched Label-Specific Features"},
    ),
    "lf-lplc": Reference(
        "Weng, Lin, Wu, Li and Kang",
        "2018",
        {
            "title": "Multi-label learning based on label-specific features and local pairwise "
            "label correlation"
        },
    ),
}
_T_TEST = Reference("Nadeau and Bengio", "2003")
_STRATIFYING = Reference("Sechidis, Tsoumakas and Vlahavas", "2011")
_RANKS = Reference(
    "Demšar",
    "2006",
    {
        "title": "Statistical comparisons of classifiers over multiple data sets",
        "journal": "JMLR",
        "volume": "7",
    },
)


@dataclass(frozen=True)
class _Cited:
    subject: str
    references: list[Reference]


def write_up_files(results: Results) -> dict[str, bytes]:
    pieces = _pieces(results)
    cited = [piece for piece in pieces if isinstance(piece, _Cited) and piece.references]
    entries = {one.key: one.bibtex(piece.subject) for piece in cited for one in piece.references}

    def plain(piece: _Cited) -> str:
        named = "; ".join(f"{one.authors}, {one.year}".strip(", ") for one in piece.references)
        return f" [{named}]" if named else ""

    def latex(piece: _Cited) -> str:
        keys = ",".join(one.key for one in piece.references)
        return f"~\\cite{{{keys}}}" if keys else ""

    def escaped(text: str) -> str:
        return " " * text.startswith(" ") + latex_text(text) + " " * text.endswith(" ")

    texts = {
        TEXT_FILE: "".join(p if isinstance(p, str) else plain(p) for p in pieces) + "\n",
        LATEX_FILE: "".join(escaped(p) if isinstance(p, str) else latex(p) for p in pieces) + "\n",
        BIBTEX_FILE: "\n".join(entries.values()),
    }
    return {name: text.encode() for name, text in texts.items()}


def method_references(name: str) -> list[Reference]:
    if name in _IN_FULL:
        return [_IN_FULL[name]]
    # Its own docstring alone, as a subclass may be another paper's method.
    docstring = inspect.cleandoc(METHODS[name].estimator.__doc__ or "")
    section = docstring.partition("References\n----------\n")[2].partition("\n\n")[0]
    found = re.findall(r"(\w[^;()]*) \((\d{4})\)", " ".join(section.split()))
    return [Reference(*one) for one in found]


def _pieces(results: Results) -> list[str | _Cited]:
    experiment, protocol = results.experiment, results.experiment.protocol
    pieces: list[str | _Cited] = ["We compared "]
    for at, entry in enumerate(experiment.methods):
        variant = Variant(entry, entry.settings)
        swept = "".join(f" at several values of {variant.letters.get(n, n)}" for n in entry.sweep)
        references = method_references(entry.method) if entry.method else []
        subject = METHODS[entry.method].title if entry.method else ""
        pieces += [_joint(at, len(experiment.methods)) + variant.title + swept]
        pieces.append(_Cited(subject, references))
    for at, (listed, row) in enumerate(
        zip(experiment.datasets, results.datasets.to_dict("records"), strict=True)
    ):
        known = None if listed.path else catalogue.entries().get(str(listed.name))
        credit = re.findall(r"^(.+) (\d{4})\b", known.credit) if known else []
        size = f"{row['rows']:,.0f} rows, {row['labels']:,.0f} labels"
        joint = _joint(at, len(experiment.datasets)) or " on "
        pieces.append(f"{joint}{row['dataset']} ({size})")
        pieces.append(_Cited(f"the data set {listed.name}", [Reference(*one) for one in credit]))
    pieces.append(f". The splits were shared: {results.splits_run() or protocol.describe()}")
    pieces.append(_Cited("iterative stratification", [_STRATIFYING] * protocol.stratified))
    pieces.append(f", with seed {experiment.seed}. {_learning(results)}")
    titles = [KNOWN_METRICS[name].title for name in experiment.metrics]
    pieces.append(f" We report {_listed(titles)}.")
    if len(experiment.variants()) > 1:
        pieces.append(" On each data set, pairs of methods were compared by ")
        if results.planned.max() > 1:
            pieces += ["the corrected resampled t-test", _Cited("the corrected t-test", [_T_TEST])]
        if results.planned.min() == 1:
            pieces.append(
                " or by " * bool(results.planned.max() > 1) + "a paired bootstrap of the test rows"
            )
        pieces.append(f", with {LEVEL:.0%} intervals and Bonferroni's correction for the pairs.")
        if len(experiment.datasets) >= MIN_DATASETS:
            pieces.append(" Across data sets we used Friedman's test and its post-hoc tests")
            pieces += [_Cited("", [_RANKS]), ", with permutation p-values."]
    closing = " ".join([*results.context.caveats, results.context.software]).strip()
    return pieces + [f" {closing}"] * bool(closing)


def _learning(results: Results) -> str:
    experiment = results.experiment
    budgets: dict[tuple[str, int], list[str]] = {}
    untuned = []
    for entry in experiment.methods:
        variant = Variant(entry, entry.settings)
        if entry.tune:
            varied = entry.tune.varied(METHODS[str(entry.method)], entry.variants()[0].settings)
            own = f"{_listed([p.short for p in varied])} for {METHODS[str(entry.method)].title}"
            budgets.setdefault((entry.tune.metric, entry.tune.trials), []).append(own)
        else:
            untuned.append(variant.title)
    sentences = [
        f"Within each split, {INNER_FOLDS}-fold cross-validation on the training rows alone chose "
        f"the best {KNOWN_METRICS[metric].title} among at most {counted(trials, 'setting')}, "
        f"the default and others drawn at random, of {'; '.join(dict.fromkeys(varied))}."
        for (metric, trials), varied in budgets.items()
    ]
    if untuned:
        sentences.append(f"Not tuned: {_listed(untuned)}." if budgets else "Nothing was tuned.")
    if any(METHODS[e.method].defaults(2).get("learner") for e in experiment.methods if e.method):
        sentences.append("Unless another is named, the base learner was a linear SVM.")
    named = ", unless another rule is named" * any(e.threshold_rule for e in experiment.methods)
    tuned = " (tuned too, where it is listed above)" * bool(
        budgets and experiment.threshold_rule == "fixed"
    )
    return " ".join(
        [*sentences, f"Scores became labels by {_RULES[experiment.threshold_rule]}{tuned}{named}."]
    )


def _joint(at: int, count: int) -> str:
    return "" if at == 0 else " and " if at == count - 1 else ", "


def _listed(names: list[str]) -> str:
    return "".join(_joint(at, len(names)) + name for at, name in enumerate(names))
