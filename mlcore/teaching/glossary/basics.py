"""Terms of the first two lessons."""

TERMS = {
    "Multi-class": "Each row has exactly one of several classes.",
    "Multi-label": "Each row has any number of labels: none, one or several.",
    "Label correlation": "How much the toy labels follow one hidden cause, and so come together.",
    "Imbalance": "How many times more common the commonest label is than the rarest.",
    "Noise": "The share of each toy feature that has nothing to do with its label.",
    "Toy labels": "How many labels the toy photos can have.",
    "Score": "A model's number for a row and a label. Higher means more likely.",
    "Threshold": "The score that a label must pass in order to be predicted.",
    "Precision": "The share of the predicted labels that are true.",
    "Recall": "The share of the true labels that are predicted.",
    "Seeds": "How many times the sweep is repeated, each time with new random choices.",
    "Rows to choose on": "How many held-out rows pick the best setting. The others check it.",
}
