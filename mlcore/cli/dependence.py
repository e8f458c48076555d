"""``mlcore dependence``: does modelling label dependence help on a data set?"""

from argparse import ArgumentParser, Namespace

from mlcore.api.dependence import Dependence, question
from mlcore.api.plans import ResultStore
from mlcore.api.running import fitting_on
from mlcore.cli.options import add_cluster_options, add_data_options, chosen_data
from mlcore.cli.output import tell
from mlcore.evaluation.splits import SPLIT_BY


def add_arguments(parser: ArgumentParser) -> None:
    add_data_options(parser)
    parser.add_argument("--learner", default="svm", help="every method's base learner")
    parser.add_argument("--split-by", choices=SPLIT_BY, help="what all folds obey")
    parser.add_argument("--seed", metavar="N", type=int, default=0, help="default: 0")
    add_cluster_options(parser)


def run(options: Namespace) -> int:
    asked = question(
        chosen_data(options), options.learner, split_by=options.split_by, seed=options.seed
    )
    with fitting_on(options.scheduler, tell) as backend:
        print(Dependence(asked, asked.answer(ResultStore(), backend)))
    return 0
