"""The one glossary: a line for every term, metric and slider.

Each module of this package holds the ``TERMS`` of one topic. Metrics and methods bring their own
lines from where they are declared.
"""

import pkgutil
from functools import cache
from importlib import import_module

from mlcore.evaluation.metrics import METRICS
from mlcore.methods.registry import METHODS


@cache
def glossary() -> dict[str, str]:
    """Every term with its explanation, in alphabetical order."""
    terms = {metric.title: metric.help for metric in METRICS.values()}
    for method in METHODS.values():
        terms[method.title] = method.summary
        for parameter in method.parameters:
            terms[f"{method.title}: {parameter.label}"] = parameter.help
    for topic in pkgutil.iter_modules(__path__):
        terms |= import_module(f"{__name__}.{topic.name}").TERMS
    return dict(sorted(terms.items(), key=lambda entry: entry[0].casefold()))


def explain(term: str) -> str:
    """The line for ``term``, as for a widget's ``help``."""
    return glossary()[term]
