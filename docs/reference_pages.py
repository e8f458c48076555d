"""An MkDocs hook that fills in the lists of methods and of public names, from the code."""

from typing import Any

import mlcore
from mlcore.methods.registry import METHODS, Method, Parameter, Span

N_LABELS = 12
# These classes have other members too, which are for the package's own use.
MEMBERS = {
    "Dataset": ["describe", "frame", "roles", "sample", "table", "take", "untagged"],
    "TrainedModel": ["predict", "save"],
}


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


def methods() -> str:
    key = f"Ranges and defaults marked * follow the number of labels, and are for {N_LABELS}.\n"
    return "\n".join([key, *map(section, METHODS.values())])


def docstring(name: str) -> str:
    """The instruction from which mkdocstrings writes it."""
    options = f"\n    options: {{members: {MEMBERS[name]}}}" if name in MEMBERS else ""
    return f"::: {getattr(mlcore, name).__module__}.{name}{options}"


def public_names() -> str:
    """The functions, and then the classes."""
    names = sorted(mlcore.__all__, key=lambda name: (name[0].isupper(), name.lower()))
    return "\n\n".join(map(docstring, names))


def on_page_markdown(markdown: str, **context: Any) -> str:
    for mark, write in (("<!-- methods -->", methods), ("<!-- public names -->", public_names)):
        if mark in markdown:
            markdown = markdown.replace(mark, write())
    return markdown
