"""A methods paragraph and its BibTeX, made from what was run.

A work is cited if ``references.bib`` has it in full. Any other is named by its authors and year.
"""

import re
import unicodedata
from dataclasses import replace
from importlib.resources import files

from mlcore.data.sources import catalogue
from mlcore.engine.recipe import Recipe
from mlcore.engine.tuning import why_idle
from mlcore.engine.units import INNER_FOLDS
from mlcore.evaluation.differences import LEVEL
from mlcore.evaluation.metrics import KNOWN_METRICS
from mlcore.evaluation.significance import MIN_DATASETS
from mlcore.experiments.experiment import DataEntry
from mlcore.experiments.results import Results
from mlcore.methods.registry import METHODS
from mlcore.reports.table_formats import latex_text
from mlcore.wording import applying, counted, joined

TEXT_FILE, LATEX_FILE, BIBTEX_FILE = "methods.txt", "methods.tex", "references.bib"
_RULES = {
    "fixed": "each method's own fixed threshold",
    "cardinality": "one threshold, matched to the label cardinality on inner folds",
    "per-label": "a threshold for each label, of best F1 on inner folds",
}
# By a method's name, or by what else is cited.
_CREDITS = {
    "lc-rakel": "Jin, Zhang and Zhou 2016",
    "rakel": "Tsoumakas and Vlahavas 2007",
    "rakeld": "Tsoumakas, Katakis and Vlahavas 2011",
    "cc": "Read, Pfahringer, Holmes and Frank 2009",
    "ecc": "Read, Pfahringer, Holmes and Frank 2011",
    "pruned-sets": "Read, Pfahringer and Holmes 2008",
    "homer": "Tsoumakas, Katakis and Vlahavas 2008",
    "ml-knn": "Zhang and Zhou 2007",
    "br-random-forest": "Breiman 2001",
    "mll-bct": "Wang, Yu, Sun and Deng",
    "lift": "Zhang and Wu 2015",
    "reel": "Chen and Zhang 2019",
    "llsf": "Huang, Li, Huang and Wu 2015",
    "llsf-dl": "Huang, Li, Huang and Wu 2016",
    "lf-lplc": "Weng, Lin, Wu, Li and Kang 2018",
    "stratification": "Sechidis, Tsoumakas and Vlahavas 2011",
    "t-test": "Nadeau and Bengio 2003",
    "ranks": "Demšar 2006",
}


def write_up_files(results: Results) -> dict[str, bytes]:
    source = files(__package__).joinpath(BIBTEX_FILE).read_text("utf-8")
    entries = {key: entry for entry, key in re.findall(r"(@\w+{(\w+),.*?\n}\n)", source, re.S)}
    paragraph = _paragraph(results)
    latex, cited = latex_text(paragraph), []
    for credit in [*_CREDITS.values(), *filter(None, map(_credit_of, results.experiment.datasets))]:
        key, mention = _bibtex_key(credit), f" ({latex_text(credit)})"
        if key in entries and mention in latex:
            latex = latex.replace(mention, f"~\\cite{{{key}}}")
            cited.append(entries[key])
    texts = {TEXT_FILE: f"{paragraph}\n", LATEX_FILE: f"{latex}\n", BIBTEX_FILE: "\n".join(cited)}
    return {name: text.encode() for name, text in texts.items()}


def _bibtex_key(credit: str) -> str:
    """From "Demšar 2006" to "demsar2006": the first author and the year."""
    first, *_, year = credit.replace(",", "").split()
    return unicodedata.normalize("NFKD", first.lower()).encode("ascii", "ignore").decode() + year


def _credit_of(listed: DataEntry) -> str | None:
    """The authors and the year of a set from the catalogue, if it names them."""
    known = None if listed.path else catalogue.entries().get(str(listed.name))
    found = re.match(r".+ \d{4}\b", known.credit) if known else None
    return found[0] if found else None


def _credited(text: str, credit: str | None) -> str:
    return f"{text} ({credit})" if credit else text


def _paragraph(results: Results) -> str:
    experiment, methods, datasets = results.experiment, [], []
    for entry in experiment.methods:
        swept = "".join(f" at several values of {entry.letters.get(n, n)}" for n in entry.sweep)
        methods.append(_credited(entry.title + swept, _CREDITS.get(entry.method)))
    for listed, size in zip(experiment.datasets, results.datasets.to_dict("records"), strict=True):
        name = f"{size['dataset']} ({size['rows']:,.0f} rows, {size['labels']:,.0f} labels)"
        datasets.append(_credited(name, _credit_of(listed)))
    splits = results.splits_run() or experiment.protocol.describe()
    if experiment.protocol.stratified:
        splits = _credited(splits, _CREDITS["stratification"])
    sentences = [
        f"We compared {joined(methods)} on {joined(datasets)}.",
        f"All methods had the same splits: {splits}, with seed {experiment.seed}.",
        _learning(results),
        f"We report {joined(KNOWN_METRICS[name].title for name in experiment.metrics)}.",
        _testing(results) if len(experiment.columns()) > 1 else "",
        *results.context.caveats,
        results.context.software,
    ]
    return " ".join(filter(None, sentences))


def _testing(results: Results) -> str:
    ways = {
        f"by the corrected resampled t-test ({_CREDITS['t-test']})": results.planned.max() > 1,
        "by a paired bootstrap of the test rows": results.planned.min() == 1,
    }
    on_each = (
        f"On each data set, pairs of methods were compared {' or '.join(applying(ways))}, with "
        f"{LEVEL:.0%} intervals and Bonferroni's correction for the pairs."
    )
    if len(results.planned) < MIN_DATASETS:
        return on_each
    return (
        f"{on_each} Across data sets we used Friedman's test and its post-hoc tests "
        f"({_CREDITS['ranks']}), with permutation p-values."
    )


def _learning(results: Results) -> str:
    experiment = results.experiment
    budgets: dict[tuple[str, int], list[str]] = {}
    untuned, as_given = [], []
    for entry in experiment.methods:
        varied = _tuned_parameters(entry, entry.threshold_rule or experiment.threshold_rule)
        if entry.tune and varied:
            name = replace(entry, tune=None).title if entry.estimator else entry.declared.title
            own = f"{joined(varied)} for {name}"
            budgets.setdefault((entry.tune.metric, entry.tune.trials), []).append(own)
        elif entry.estimator:
            # It may hold a search of its own, which the notes then name.
            as_given.append(entry.title)
        else:
            untuned.append(entry.title)
    sentences = [
        f"Within each split, {INNER_FOLDS}-fold cross-validation on the training rows alone chose "
        f"the best {KNOWN_METRICS[metric].title} among at most {counted(trials, 'setting')}, "
        f"the default and others drawn at random, of {'; '.join(dict.fromkeys(varied))}."
        for (metric, trials), varied in budgets.items()
    ]
    if untuned:
        is_all = not budgets and not as_given
        sentences.append("Nothing was tuned." if is_all else f"Not tuned: {joined(untuned)}.")
    if as_given:
        sentences.append(f"Fitted as given: {joined(as_given)}.")
    if any(METHODS[e.method].defaults(2).get("learner") for e in experiment.methods if e.method):
        sentences.append("Unless another is named, the base learner was a linear SVM.")
    rule = _RULES[experiment.threshold_rule]
    if budgets and experiment.threshold_rule == "fixed":
        rule += " (where it is listed above, all its values were tried with each setting)"
    if any(entry.threshold_rule for entry in experiment.methods):
        rule += ", unless another rule is named"
    return " ".join([*sentences, f"Scores became labels by {rule}."])


def _tuned_parameters(entry: Recipe, rule: str) -> list[str]:
    """Those that tuning really varied. An estimator's come with their values."""
    if entry.tune is None:
        return []
    if entry.estimator:
        return [f"{p.name} ({', '.join(map(str, entry.space[p.name]))})" for p in entry.tuned]
    metric = KNOWN_METRICS[entry.tune.metric]
    return [p.short for p in entry.tuned if not why_idle(entry.declared, p.name, rule, metric)]
