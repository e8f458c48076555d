"""A short program that fits the same model again from its training file."""

from dataclasses import asdict, dataclass, field, replace
from pprint import pformat

from mlcore.data.options import ReadingOptions
from mlcore.data.roles import roles_in_use
from mlcore.engine.units import Trial


@dataclass(frozen=True)
class Reading:
    """How the training file was read.

    ``sample`` is (all the rows, the rows kept) if only a row sample was used. ``is_packed`` says
    that the training file is a zip, with the other files that its labels need.
    """

    options: ReadingOptions = field(default_factory=ReadingOptions)
    sample: tuple[int, int] | None = None
    is_packed: bool = False


def rebuild_script(trial: Trial, reading: Reading) -> str:
    """Names from the user's file enter only as Python literals, never in a comment."""
    schema = trial.data.schema
    assert schema is not None
    codes = schema.notation.tag_codes
    columns = list(codes) if codes and schema.tags_column is None else schema.label_columns
    given = replace(
        reading.options,
        labels=reading.options.labels if reading.is_packed else columns,
        columns=reading.options.columns or roles_in_use(trial.data),
        label_names=list(schema.labels) if codes and not reading.is_packed else None,
    ).given()
    options = "".join(
        f"    {name}={_literal(value, len(name) + 5)},\n" for name, value in given.items()
    )
    packed = "\nTRAINING_FILE is a zip of the training rows and the files of their labels.\n"
    numpy = sampling = ""
    if reading.sample:
        numpy = "import numpy as np\n"
        sampling = (
            "sample = np.random.RandomState(0).permutation({})[:{}]\n".format(*reading.sample)
            + "data = data.take(sample[sample < data.n_rows])\n"
        )
    return f'''"""Fit {trial.method.title} again, and label new rows.

    python THIS_SCRIPT TRAINING_FILE NEW_ROWS PREDICTIONS.csv
{packed * reading.is_packed}"""

import sys

{numpy}from mlcore import load_dataset, train_model

if len(sys.argv) != 4:
    sys.exit(__doc__)
training_file, new_rows, predictions = sys.argv[1:]

data = load_dataset(
    training_file,
{options})
{sampling}model = {training_call(trial)}
model.predict(new_rows, out=predictions)
'''


def training_call(trial: Trial) -> str:
    """The call of ``train_model`` that gives the trial's model, from a data set named ``data``."""
    asked = {"tune": trial.tune and asdict(trial.tune), "hierarchy": trial.hierarchy}
    asked = {key: value for key, value in asked.items() if value}
    method = {"method": trial.method.name, **asked} if asked else trial.method.name
    deciding = f"threshold_rule={trial.rule!r}"
    if cutoffs := list(trial.cutoffs):
        deciding = f"thresholds={_literal(cutoffs if cutoffs[1:] else cutoffs[0], 15)}"
    arguments = ["data", _literal(method, 4), _literal(dict(trial.setting), 4), deciding]
    arguments += [f"split_by={trial.split.by!r}"] * bool(trial.data.blocks) + [f"seed={trial.seed}"]
    return "train_model(\n" + "".join(f"    {argument},\n" for argument in arguments) + ")"


def _literal(value: object, indent: int) -> str:
    text = pformat(value, width=96 - indent, compact=True, sort_dicts=False)
    return text.replace("\n", "\n" + " " * indent)
