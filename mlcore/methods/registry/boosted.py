"""MLL-BCT, its cross-fitted form and the plain tree baselines."""

from mlcore.methods.registry.declaration import Method, Parameter, Span

FEATURE_RATIO = Parameter(
    "feature_ratio",
    "Feature ratio",
    "The share of the original features that each boosted tree draws at random.",
    default=0.3,
    domain=Span(0.05, 1.0, 0.05),
    sweep=Span(0.1, 0.9, 0.2),
    symbol="ratio",
)
N_TREES = Parameter(
    "n_trees",
    "Trees per label",
    "How many boosted trees stage 2 grows for each label. In MLL-BCT each gives one new column.",
    default=100,
    domain=Span(10, 300, 10),
    sweep=Span(40, 140, 20),
    symbol="T",
)
KEPT_SHARE = Parameter(
    "kept_share",
    "Share of columns kept",
    "Keep only this share of a label's T columns, the least redundant. 1 is the paper's method.",
    default=1.0,
    domain=Span(0.05, 1.0, 0.05),
    sweep=(0.05, 0.1, 0.25, 0.5, 0.75, 1.0),
    main=False,
)
STAGE_1 = (
    Parameter(
        "clustering",
        "Row clustering",
        "How stage 1 groups the rows. The paper's method is the CF-Tree.",
        default="cf-tree",
        domain=("cf-tree", "k-means", "dbscan", "none"),
        main=False,
    ),
    Parameter(
        "cluster_feature",
        "Added feature",
        "What the CF-Tree adds to a row: its final cluster, or the leaf that it reaches.",
        default="cluster",
        domain=("cluster", "leaf"),
        main=False,
    ),
    Parameter(
        "cf_threshold",
        "CF-Tree threshold",
        "The largest radius of a leaf entry, as a share of the radius of all the rows.",
        default=0.5,
        domain=Span(0.05, 1.2, 0.05),
        sweep=Span(0.1, 0.9, 0.2),
        main=False,
    ),
    Parameter(
        "branching_factor",
        "Branching factor",
        "The most entries that a node of the CF-Tree holds before it splits.",
        default=8,
        domain=Span(2, 20),
        sweep=(2, 4, 8, 16),
        main=False,
    ),
    Parameter(
        "max_entries",
        "Most leaf entries",
        "The CF-Tree is condensed until its leaves hold no more entries than this.",
        default=64,
        domain=Span(8, 256, 8),
        sweep=(16, 32, 64, 128, 256),
        main=False,
    ),
    Parameter(
        "n_clusters",
        "Row clusters",
        "How many clusters of rows the CF-Tree or k-means ends with.",
        default=8,
        domain=Span(2, 32),
        sweep=(2, 4, 8, 16, 32),
        main=False,
    ),
)

METHODS: tuple[Method, ...] = (
    Method(
        "mll-bct",
        "MLL-BCT",
        "Clusters the rows, makes features for each label from boosted trees, then runs XGBoost.",
        "mlcore.methods.mll_bct:MLLBCT",
        (FEATURE_RATIO, N_TREES, KEPT_SHARE, *STAGE_1),
        strict=True,
    ),
    Method(
        "br-xgboost",
        "BR-XGBoost",
        "One XGBoost classifier for each label: MLL-BCT's last stage, with no added columns.",
        "mlcore.methods.br_xgboost:BRXGBoost",
        (
            Parameter(
                "n_trees",
                "Trees per label",
                "How many boosted trees each label's classifier has.",
                default=100,
                domain=Span(10, 500, 10),
                sweep=(20, 50, 100, 200, 400),
            ),
            Parameter(
                "max_depth",
                "Tree depth",
                "The most questions that a tree asks about a row.",
                default=4,
                domain=Span(1, 10),
                sweep=(1, 2, 3, 4, 6, 8),
            ),
            Parameter(
                "learning_rate",
                "Learning rate",
                "How much of its correction each tree gets to make.",
                default=0.1,
                domain=Span(0.01, 0.5, 0.01),
                sweep=(0.02, 0.05, 0.1, 0.2, 0.4),
                main=False,
            ),
        ),
        strict=True,
    ),
    Method(
        "extra-trees",
        "Extra trees",
        "A forest of trees with random splits, each predicting all labels: a strong baseline.",
        "mlcore.methods.extra_trees:ExtraTrees",
        (
            Parameter(
                "n_trees",
                "Trees",
                "How many trees the forest averages.",
                default=200,
                domain=Span(10, 500, 10),
                sweep=(20, 50, 100, 200, 400),
            ),
            Parameter(
                "min_samples_leaf",
                "Fewest rows in a leaf",
                "Larger leaves give smoother scores.",
                default=1,
                domain=Span(1, 20),
                sweep=(1, 2, 3, 5, 10),
            ),
        ),
        strict=True,
    ),
)
