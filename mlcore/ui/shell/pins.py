"""Settings that the visitor has pinned. They are in the address, and so on every page.

The form is ``method~name:value~rule:name``, with commas between pins.
"""

from contextlib import suppress

from mlcore.engine.recipe import Recipe
from mlcore.evaluation.thresholds import RULES, check_rule
from mlcore.methods.registry import Method, Setting, get_method
from mlcore.ui.shell import address

KEY = "tune.pins"
MAX_PINS = 8


def pinned() -> list[Recipe]:
    """Each has a distinct name, and a setting of only what differs from the defaults."""
    return list({recipe.name: recipe for recipe in _parsed().values()}.values())


def pin(method: Method, setting: Setting, rule: str, n_labels: int) -> None:
    """Past ``MAX_PINS`` nothing is added, so check ``is_full`` first."""
    defaults = method.defaults(n_labels)
    parts = [f"{k}:{address.as_text(v)}" for k, v in setting.items() if v != defaults[k]]
    text = "~".join([method.name, *parts, *[f"rule:{rule}"] * (rule != "fixed")])
    address.write({KEY: list(dict.fromkeys([*_parsed(), text]))[:MAX_PINS]})


def unpin(name: str) -> None:
    address.write({KEY: [text for text, pin in _parsed().items() if pin.name != name] or None})


def is_full() -> bool:
    return len(_parsed()) >= MAX_PINS


def _parsed() -> dict[str, Recipe]:
    recipes = {}
    for text in (address.read(KEY) or "").split(",")[:MAX_PINS]:
        # Like any other part of a mistyped address, a bad pin is passed over.
        with suppress(ValueError):
            recipes[text] = _recipe(text)
    return recipes


def _recipe(text: str) -> Recipe:
    name, *parts = text.split("~")
    method, given = get_method(name), dict(part.split(":", 1) for part in parts)
    rule = given.pop("rule", "fixed")
    check_rule(rule)
    setting = {key: method.parameter(key).parse(value) for key, value in given.items()}
    details = [f"{method.parameter(key).short} = {value}" for key, value in setting.items()]
    details += [f"threshold {RULES[rule].lower()}"] * (rule != "fixed")
    title = f"{method.title} ({', '.join(details)})" if details else method.title
    return Recipe(title, method, setting, rule)
