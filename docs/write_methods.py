"""Write ``docs/reference/methods.md`` from the registry: ``python docs/write_methods.py``."""

from pathlib import Path

import mlcore
from mlcore.methods.registry import METHODS, Method, Parameter, Span

PAGE = Path(__file__).parent / "reference" / "methods.md"
N_LABELS = 12
_INTRODUCTION = f"""\
# Methods and their parameters

`python docs/write_methods.py` writes this page from the registry, which also makes the sliders.

A method's name goes after `--method` and into experiment files. A parameter's name is its
argument in Python, and its key in `--set` and in a page's address (`mll-bct.n_trees=60`).
The estimators accept values beyond the sliders. Ranges and defaults marked * follow the number of
labels, and are given here for {N_LABELS}.
"""


def offered(parameter: Parameter) -> str:
    domain, mark = parameter.domain_for(N_LABELS), " *" * callable(parameter.domain)
    if isinstance(domain, Span):
        return f"{domain.low:g} to {domain.high:g}{mark}"
    return ", ".join(map(str, domain)) + mark


def row(parameter: Parameter) -> str:
    default = f"{parameter.default_for(N_LABELS)}{' *' * bool(parameter.automatic)}"
    cells = [f"`{parameter.name}`", parameter.symbol, default, offered(parameter), parameter.help]
    return f"| {' | '.join(cells)} |"


def section(method: Method) -> str:
    estimator = method.estimator.__name__
    in_python = f" In Python: `mlcore.{estimator}`." * (estimator in mlcore.__all__)
    cutoff = method.cutoff()
    says_yes = f"{'above' if cutoff.strict else 'of at least'} {cutoff.score:g}"
    lines = [f"## `{method.name}`: {method.title}", "", method.summary]
    lines += [f"By default it says yes at a score {says_yes}.{in_python}"]
    if method.parameters:
        lines += ["", "| Parameter | Letter | Default | Slider | Meaning |", "|---" * 5 + "|"]
        lines += map(row, method.parameters)
    return "\n".join(lines) + "\n"


def page() -> str:
    return "\n".join([_INTRODUCTION, *map(section, METHODS.values())])


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
