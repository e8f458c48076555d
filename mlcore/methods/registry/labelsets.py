"""LC-RAKEL, RAkEL and the baselines of that paper."""

from mlcore.methods.registry.declaration import Cost, Method, Parameter, Span, Value

# Past this a labelset has nearly as many classes as the data has rows.
_LARGEST_OFFERED_K = 20


def _k_sweep(n_labels: int) -> Span:
    return Span(2, min(n_labels - 1, 8)) if n_labels > 3 else Span(1, n_labels)


def _m_sweep(n_labels: int) -> tuple[Value, ...]:
    return tuple(sorted({max(1, halves * n_labels // 2) for halves in range(1, 9)}))


_ENSEMBLE = (
    Parameter(
        "labelset_size",
        "Labelset size",
        "How many labels each model predicts together. LC-RAKEL makes this many label clusters.",
        default=3,
        domain=lambda n_labels: Span(1, min(n_labels, _LARGEST_OFFERED_K)),
        sweep=_k_sweep,
        symbol="k",
        automatic=lambda n_labels: min(n_labels, 3),
    ),
    Parameter(
        "n_models",
        "Models",
        "How many labelsets are drawn, each with its own model. The paper takes two per label.",
        default=None,
        domain=lambda n_labels: Span(1, 4 * n_labels),
        sweep=_m_sweep,
        symbol="m",
        automatic=lambda n_labels: 2 * n_labels,
    ),
    Parameter(
        "threshold",
        "Vote threshold",
        "The share of its votes that a label needs in order to be predicted.",
        default=0.5,
        domain=Span(0.05, 1.0, 0.05),
        sweep=Span(0.1, 0.9, 0.1),
        symbol="t",
    ),
    Parameter(
        "strict",
        "A tie is a no",
        "A label needs more than t, as the paper's text says, rather than at least t, as in Mulan.",
        default=False,
        domain=(False, True),
        main=False,
    ),
)

METHODS: tuple[Method, ...] = (
    Method(
        "lc-rakel",
        "LC-RAKEL",
        "Small labelsets, with one label from each balanced label cluster, vote on every label.",
        "mlcore.methods.labelsets.lc_rakel:LCRakel",
        _ENSEMBLE,
        cost=Cost(0.24, (1.5, 0, 0.4, 1.1), ("labelset_size", "n_models"), nested="n_models"),
    ),
    Method(
        "rakel",
        "RAkEL",
        "Small labelsets, drawn at random, vote on every label.",
        "mlcore.methods.labelsets.rakel:Rakel",
        _ENSEMBLE,
        cost=Cost(0.43, (1.4, 0, 0.3, 1), ("labelset_size", "n_models"), nested="n_models"),
    ),
    Method(
        "br",
        "BR",
        "Binary relevance: one linear SVM for each label, blind to the other labels.",
        "mlcore.methods.baselines.binary_relevance:BinaryRelevance",
        cost=Cost(0.11, (1.5, 0, 0.3, 0.8)),
    ),
    Method(
        "cc",
        "CC",
        "Classifier chain: one linear SVM for each label, which also sees the earlier labels.",
        "mlcore.methods.baselines.classifier_chain:ClassifierChain",
        cost=Cost(0.12, (1.7, 0, 0.2, 1.1)),
    ),
    Method(
        "lp",
        "LP",
        "Label powerset: each combination of labels is one class of a multi-class SVM.",
        "mlcore.methods.labelsets.label_powerset:LabelPowerset",
        cost=Cost(0.1, (1.5, 0, 0.2, 1)),
    ),
    Method(
        "ml-knn",
        "ML-kNN",
        "Bayes' rule on how many of a row's nearest neighbours have each label.",
        "mlcore.methods.baselines.ml_knn:MLkNN",
        (
            Parameter(
                "n_neighbors",
                "Neighbours",
                "How many of the nearest training rows are counted.",
                default=10,
                domain=Span(1, 50),
                sweep=Span(2, 20, 2),
                symbol="k",
            ),
            Parameter(
                "smoothing",
                "Smoothing",
                "Added to every count, so that what training never saw is not impossible.",
                default=1.0,
                domain=Span(0.25, 4.0, 0.25),
                symbol="s",
                main=False,
            ),
        ),
        cost=Cost(0.038, (1.1, 0.2, 0, 0.1)),
    ),
    Method(
        "majority",
        "Majority",
        "The do-nothing baseline: it ignores the features and gives each label's usual answer.",
        "mlcore.methods.baselines.majority:Majority",
        cost=Cost(0.006, (1, 0.1, 0.3, 0.2)),
    ),
)
