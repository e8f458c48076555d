"""Terms of RAkEL, LC-RAKEL and the transformations behind them."""

TERMS = {
    "Labelset": "A few labels that one model predicts together, each combination being a class.",
    "Label cluster": "A group of labels that are on in much the same rows.",
    "Label distance": "The square root of the number of rows on which two labels differ.",
    "Cluster cap": "The most labels that a cluster may hold: the labels over k, rounded up.",
    "Eviction": "A cluster over its cap throws out the member that is farthest from its centre.",
    "K-means pass": "One round in which every label is placed. Then the centres move.",
    "K-means move": "One placement, eviction or move of the centres, counted from the start.",
    "Vote": "One model's yes or no for a label in its labelset.",
    "Ballot": "All the models' votes for one row.",
    "Tie": "A share of yes votes that is exactly the threshold t.",
    "Ballot row": "The row's place in the data set, counted from 0.",
    "Chain link": "The label whose classifier is shown. It also sees the labels before it.",
    "Target label": "The label whose classifier is shown. It sees the features alone.",
}
