"""Terms of evaluation and tuning."""

TERMS = {
    "Data set": "The rows and labels that every page works on. Add your own on the Data page.",
    "Seed": "Fixes every random choice, splits included: the same seed gives the same numbers.",
    "Method": "A way to learn labels from features.",
    "Metric": "A number for how good the predictions on held-out rows are.",
    "Held-out rows": "Rows that the model did not learn from, kept to test it.",
    "Protocol": "How the rows are divided into training and test rows, once or several times.",
    "Folds": "The rows are cut into this many parts, and each part is the test set once.",
    "Repeats": "How many times the rows are split at random into training and test rows.",
    "Test share": "The share of the rows that each random split holds out.",
    "Stratified": "Deal the rows so that each label is about as common in every part.",
    "Threshold rule": "How scores become yes or no: by the method's own cutoff, or by cutoffs "
    "learned from out-of-fold scores on the training rows.",
    "Out-of-fold score": "A training row's score from a model that was fitted without that row.",
    "Sweep": "The same evaluation at each of several values of one parameter.",
    "Sweep range": "The lowest and highest value that the sweep tries.",
    "Heatmap": "The same evaluation at each pair of values of two parameters.",
    "Main metric": "The metric that the heatmap, the search and the cautions go by.",
    "Pin": "Keep a setting, to see it beside others here and on the Compare page.",
    "Spread": "The standard deviation of a metric over the splits.",
    "Overlay": "More curves in the same plots, for other data sets or methods.",
    "Search budget": "How many settings the search may try.",
    "Searched parameters": "The parameters that the search varies. The others stay as set.",
    "Tuning score": "A setting's score by cross-validation within the training rows.",
    "Baseline": "The score of always giving each label's usual answer.",
}
