"""``mlcore train``: fit one method on a data set, and save the model."""

from argparse import ArgumentParser, Namespace

from mlcore.api.training import train_model
from mlcore.cli.options import add_data_options, add_method_options, chosen_data, chosen_recipe
from mlcore.cli.output import output_path, tell
from mlcore.data.errors import counted


def add_arguments(parser: ArgumentParser) -> None:
    add_data_options(parser)
    add_method_options(parser)
    parser.add_argument("--out", metavar="MODEL", required=True, help="the model file to write")


def run(options: Namespace) -> int:
    recipe = chosen_recipe(options)
    out = output_path(options.out, options.train, options.labels)
    data, method = chosen_data(options), recipe.method
    tune = recipe.tune and {"metric": recipe.tune.metric, "trials": recipe.tune.trials}
    model = train_model(
        data,
        {"method": method.name, "hierarchy": recipe.hierarchy, "tune": tune},
        recipe.setting,
        threshold_rule=recipe.rule,
        split_by=options.split_by,
        seed=options.seed,
    )
    model.save(out)
    title, rows = method.describe(model.about["setting"], data.n_labels), model.about["rows"]
    tell(model.pipeline.notes)
    tell([f"Saved {title}, fitted on {counted(rows, 'row')} of {data.name}, to {out}."])
    return 0
