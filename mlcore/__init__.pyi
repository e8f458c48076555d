"""The public names. ``__init__.py`` reads this file, and loads each on first use."""

from .api.best import BestModel as BestModel
from .api.best import best_model as best_model
from .api.comparing import compare as compare
from .api.comparing import sweep as sweep
from .api.comparison import Comparison as Comparison
from .api.comparison import Sweep as Sweep
from .api.dependence import Dependence as Dependence
from .api.dependence import label_dependence as label_dependence
from .api.scoring import score as score
from .api.suspects import suspect_labels as suspect_labels
from .api.tagging import Tagging as Tagging
from .api.tagging import tag_rest as tag_rest
from .api.training import train_model as train_model
from .api.tuning import Tuning as Tuning
from .api.tuning import tune as tune
from .data.dataset import Dataset as Dataset
from .data.errors import DatasetError as DatasetError
from .data.loading import load_dataset as load_dataset
from .methods.baselines.binary_relevance import BinaryRelevance as BinaryRelevance
from .methods.baselines.br_random_forest import BRRandomForest as BRRandomForest
from .methods.baselines.chain_ensemble import ChainEnsemble as ChainEnsemble
from .methods.baselines.classifier_chain import ClassifierChain as ClassifierChain
from .methods.baselines.homer import HOMER as HOMER
from .methods.baselines.ml_knn import MLkNN as MLkNN
from .methods.boosting.cross_fitted import CrossFittedMLLBCT as CrossFittedMLLBCT
from .methods.boosting.mll_bct import MLLBCT as MLLBCT
from .methods.label_specific.lf_lplc import LFLPLC as LFLPLC
from .methods.label_specific.lift import LIFT as LIFT
from .methods.label_specific.llsf import LLSF as LLSF
from .methods.label_specific.llsf_dl import LLSFDL as LLSFDL
from .methods.label_specific.reel import REEL as REEL
from .methods.labelsets.label_powerset import LabelPowerset as LabelPowerset
from .methods.labelsets.lc_rakel import LCRakel as LCRakel
from .methods.labelsets.pruned_sets import PrunedSets as PrunedSets
from .methods.labelsets.rakel import Rakel as Rakel
from .methods.labelsets.rakel_disjoint import RakelD as RakelD
from .models.trained import TrainedModel as TrainedModel
from .models.trained import load_model as load_model
from .plots.fitted import plot_cf_tree as plot_cf_tree
from .plots.fitted import plot_label_clusters as plot_label_clusters
from .plots.picture import Picture as Picture

__all__: list[str]
