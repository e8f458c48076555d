"""Terms of MLL-BCT's stages 2 and 3."""

TERMS = {
    "Boosting": "Adding small trees one by one, each fitted to what the earlier ones got wrong.",
    "Boosted label": "The label whose trees are shown. Every label gets trees of its own.",
    "Boosted tree": "Which of the label's T trees is shown, in the order in which they were grown.",
    "Feature draw": "The random share of the original features that one tree may ask about.",
    "Residual": "A row's truth, 1 or 0, minus the probability that the trees so far give it.",
    "Trees added": "How many of the label's trees count so far. With none, every row gets the "
    "label's training frequency.",
    "Log loss": "The mean of −log(the probability given to the truth). Sure mistakes cost most.",
    "Leaf value": "What a boosted tree adds to the margin of every row that ends in that leaf.",
    "Margin": "A probability p as log odds, log(p / (1 − p)). A margin of 0 is a probability of ½.",
    "New columns": "A label's T label-specific features: a row's leaf value in each of its trees.",
    "AUC": "The chance that a row with the label scores above one without: 1 is perfect, 0.5 luck.",
    "Gain": "How much a tree's split lowered the training loss. A column's gain sums its splits'.",
    "Redundant column": "A column that says little which other columns do not say already.",
    "Overfitting": "Learning the training rows' accidents, which do not hold for other rows.",
    "Leak": "A column made from the very answers that the next stage is to learn from it.",
    "Cross-fitting": "Giving each training row its new column from trees that never saw that row.",
    "Shuffle the label": "Deal the label to rows at random. No feature says anything about it "
    "then, so all that the trees find is overfitting.",
    "All splits": "Score on every split of the protocol, not only the first. It takes longer.",
}
