"""MLL-BCT's rivals, which also make or select features for each label."""

from dataclasses import replace

from mlcore.methods.registry.declaration import Cost, Method, Parameter, Span, Value


def _powers(base: float, low: int, high: int) -> tuple[Value, ...]:
    return tuple(base**exponent for exponent in range(low, high + 1))


_CLUSTER_RATIO = Parameter(
    "cluster_ratio",
    "Cluster ratio",
    "How many centres each side of a label gets, as a share of the rows on its smaller side.",
    default=0.1,
    domain=Span(0.02, 0.5, 0.02),
    sweep=(0.02, 0.06, 0.1, 0.14, 0.2, 0.3),
    symbol="r",
)
_SVM = (
    Parameter(
        "cost",
        "SVM cost",
        "What the SVM pays for a row inside its margin. More fits the training rows closer.",
        default=1.0,
        domain=_powers(2.0, -6, 6),
        sweep=_powers(4.0, -2, 3),
        symbol="C",
        main=False,
    ),
    Parameter(
        "calibration",
        "Calibration",
        "The margins that probabilities are learned from. The authors' LIBSVM uses held-out ones.",
        default="held-out",
        domain=("held-out", "training"),
        main=False,
    ),
)
_REEL = (
    Parameter(
        "lasso_penalty",
        "Lasso penalty",
        "How strongly the lasso that picks other labels' features pulls its weights to zero.",
        default=1.0,
        domain=Span(0.1, 2.0, 0.1),
        sweep=(0.1, 0.2, 0.4, 0.6, 0.8, 1.0),
        symbol="λ",
    ),
    Parameter(
        "min_weight",
        "Least weight",
        "A label borrows another label's feature if the lasso gives it at least this weight.",
        default=0.2,
        domain=Span(0.02, 1.0, 0.02),
        sweep=(0.02, 0.06, 0.1, 0.2, 0.4, 0.8),
        symbol="γ",
    ),
    Parameter(
        "adjust_scores",
        "Mix correlated scores",
        "The paper's last step. It takes any two rare labels for correlated, so it is off here.",
        default=False,
        domain=(False, True),
        main=False,
    ),
    Parameter(
        "min_correlation",
        "Least correlation",
        "How closely two labels must agree for their scores to be mixed, if mixing is on.",
        default=0.9,
        domain=Span(0.5, 1.0, 0.02),
        sweep=Span(0.5, 1.0, 0.1),
        symbol="σ",
        main=False,
    ),
)
_LF_LPLC = (
    Parameter(
        "n_neighbors",
        "Neighbours",
        "How many of a row's nearest rows say whether two labels go together there.",
        default=10,
        domain=Span(1, 30),
        sweep=(3, 5, 10, 15, 20),
        symbol="k",
    ),
    Parameter(
        "min_share",
        "Least share",
        "One label lends a row to another if at least this share of its neighbours has both.",
        default=0.8,
        domain=Span(0.1, 1.0, 0.1),
        sweep=Span(0.4, 1.0, 0.1),
        symbol="τ",
    ),
)
_ALPHA = Parameter(
    "correlation_penalty",
    "Correlation penalty",
    "What labels that seldom go together pay for leaning on the same features.",
    default=0.125,
    domain=_powers(2.0, -10, 10),
    sweep=tuple(2.0**exponent for exponent in range(-9, 10, 2)),
    symbol="α",
)
_BETA = replace(
    _ALPHA,
    name="sparsity",
    title="Sparsity",
    help="How strongly feature weights are pulled to zero. More leaves each label fewer features.",
    symbol="β",
)
_GAMMA = Parameter(
    "label_sparsity",
    "Label sparsity",
    "How strongly weights between labels are pulled to zero. With little, a label repeats itself.",
    default=0.25,
    domain=_powers(2.0, -10, 10),
    sweep=_powers(4.0, -5, 5),
    symbol="γ",
)
_RHO = Parameter(
    "ridge",
    "Ridge start",
    "The penalty of the ridge regression that gives the first weights.",
    default=0.1,
    domain=(0.1, 1.0, 10.0),
    symbol="ρ",
    main=False,
)

METHODS: tuple[Method, ...] = (
    Method(
        "lift",
        "LIFT",
        "One SVM for each label, on distances to centres of its positive and negative rows.",
        "mlcore.methods.label_specific.lift:LIFT",
        (_CLUSTER_RATIO, *_SVM),
        cost=Cost(0.64, (1, 0.1, 0.5, 0.8)),
    ),
    Method(
        "reel",
        "REEL",
        "LIFT, where each label also borrows the other labels' features that a lasso picks.",
        "mlcore.methods.label_specific.reel:REEL",
        (_CLUSTER_RATIO, *_REEL, *_SVM),
        cost=Cost(0.87, (1, 0, 0.5, 0.8)),
    ),
    Method(
        "llsf",
        "LLSF",
        "A sparse linear model, in which unrelated labels are pushed towards different features.",
        "mlcore.methods.label_specific.llsf:LLSF",
        (_ALPHA, _BETA, _RHO),
        cost=Cost(0.043, (1, 0.5, 0, 0.5)),
    ),
    Method(
        "llsf-dl",
        "LLSF-DL",
        "LLSF with weights from label to label, which revise a first guess.",
        "mlcore.methods.label_specific.llsf_dl:LLSFDL",
        (
            replace(_ALPHA, default=0.25, sweep=_GAMMA.sweep),
            replace(_BETA, default=0.0625, sweep=_GAMMA.sweep),
            _GAMMA,
            _RHO,
        ),
        cost=Cost(0.037, (1, 0.5, 0, 0.9)),
    ),
    Method(
        "lf-lplc",
        "LF-LPLC (reconstruction)",
        "Our reconstruction from the abstract: LIFT, with rows borrowed from correlated labels.",
        "mlcore.methods.label_specific.lf_lplc:LFLPLC",
        (_CLUSTER_RATIO, *_LF_LPLC, *_SVM),
        cost=Cost(0.43, (1.1, 0, 0.5, 0.9)),
    ),
)
