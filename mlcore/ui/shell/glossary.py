"""The one glossary. Metrics and methods bring their own lines from where they are declared."""

from functools import cache

from mlcore.evaluation.metrics import METRICS

TERMS = {
    # Terms of the first two lessons.
    "Multi-class": "Each row has exactly one of several classes.",
    "Multi-label": "Each row has any number of labels: none, one or several.",
    "Combination": "All of a row's labels together. The field also calls it the row's labelset.",
    "Label correlation": "How much the toy labels follow one hidden cause, and so come together.",
    "Imbalance": "How many times more common the commonest label is than the rarest.",
    "Noise": "The share of each toy feature that has nothing to do with its label.",
    "Score": "A model's number for a row and a label. Higher means more likely.",
    "Threshold": "The score that a label must pass in order to be predicted.",
    "Precision": "The share of the predicted labels that are true.",
    "Recall": "The share of the true labels that are predicted.",
    "Seeds": "How many times the sweep is repeated, each time with new random choices.",
    "Rows to choose on": "How many held-out rows pick the best setting. The others check it.",
    # Terms that describe a data set.
    "Feature": "A column that a model learns from. A category becomes one or more 0/1 columns.",
    "Cardinality": "The mean number of labels in a row.",
    "Density": "Cardinality divided by the number of labels.",
    "Distinct labelsets": "How many different combinations of labels the rows have.",
    "IRLbl": "How many times rarer a label is than the commonest one.",
    "MeanIR": "The mean IRLbl of the labels that occur. 1 means that all are equally common.",
    "SCUMBLE": "From 0 to 1, how much rare labels share rows with common ones. Over 0.1 is a lot.",
    "Label columns": "Two or more yes/no columns, or a single column of tags.",
    "Ignored columns": "Columns that are neither features nor labels.",
    "Role": "Models learn from number, category and text. An id names a row, a group's rows stay "
    "together, and time orders the splits.",
    "Sheet": "The sheet of the workbook that holds your table.",
    "Header row": "The line of the file that names the columns.",
    "Tag separator": "What stands between two tags in a cell. Choose one, or type your own.",
    "Label values": "What a label's cell means. An unknown label is neither yes nor no.",
    "Hierarchy": "Labels arranged under parents. To obey it, no label may outscore its parent.",
    "Text encoding": "How the file stores letters. Name it if accents or other scripts look wrong.",
    # Terms of RAkEL, LC-RAKEL and the transformations behind them.
    "Labelset": "A few labels that one model predicts together, each combination being a class.",
    "Label cluster": "A group of labels that are on in much the same rows.",
    "Cluster cap": "A cluster may hold at most the number of labels divided by k, rounded up.",
    "Eviction": "A cluster that is too full sends away the label that is least like its centre.",
    "K-means move": "One placement, eviction or move of the centres, counted from the start.",
    "Vote": "One model's yes or no for a label in its labelset.",
    "Ballot": "All the models' votes for one row.",
    "Tie": "A share of yes votes that is exactly the threshold t.",
    # Terms of the CF-Tree.
    "CF-Tree": "A tree that sums up similar rows in one pass, without looking at their labels.",
    "Clustering feature (CF)": "A group of rows in brief: their count N, their sum LS, and the sum "
    "of their squares SS.",
    "Centroid": "The mean of a group of rows: LS / N.",
    "Radius": "The root mean square distance of a group's rows from their centroid.",
    "Entry": "A tight group of rows in a leaf of the CF-Tree, kept as one CF.",
    "Leaf": "A node at the bottom of the CF-Tree. It holds a few entries that lie near each other.",
    "Absorb": "A row joins the nearest entry, because the radius stays within the threshold.",
    "Node split": "A node with too many entries becomes two, around its two farthest entries.",
    "Row cluster": "A group of the CF-Tree's entries. Each row belongs to the nearest cluster.",
    "Rows inserted": "How many training rows the CF-Tree has taken in so far.",
    "Row": "One example: a line of the data file, counted from 0.",
    "Chance": "What we would see if the rows were put into groups of the same sizes at random.",
    # Terms of MLL-BCT's stages 2 and 3.
    "Boosting": "Adding small trees one by one, each fitted to what the earlier ones got wrong.",
    "Boosted label": "The label whose trees are shown. Every label gets trees of its own.",
    "Boosted tree": "Which of the label's T trees is shown, in the order in which they were grown.",
    "Residual": "A row's truth, 1 or 0, minus the probability that the trees so far give it.",
    "Log loss": "The mean of −log(the probability given to the truth). Sure mistakes cost most.",
    "Leaf value": "What a boosted tree adds to the margin of every row that ends in that leaf.",
    "Margin": "A probability p as log odds, log(p / (1 − p)). A margin of 0 is a probability of ½.",
    "New columns": "A label's T label-specific features: a row's leaf value in each of its trees.",
    "AUC": "The chance that a row with the label scores above one without: 1 is perfect, 0.5 luck.",
    "Gain": "How much a tree's split lowered the training loss. A column's gain sums its splits'.",
    "Overfitting": "Learning the training rows' accidents, which do not hold for other rows.",
    "Leak": "A column made from the very answers that the next stage is to learn from it.",
    "Cross-fitting": "Giving each training row its new column from trees that never saw that row.",
    "Shuffle the label": "Give the label to random rows. The features then say nothing about it, "
    "so any pattern that the trees find is false.",
    # Terms of evaluation and tuning.
    "Data set": "The rows and labels that every page works on. Add your own on the Data page.",
    "Seed": "Fixes every random choice, splits included: the same seed gives the same numbers.",
    "Method": "A way to learn labels from features.",
    "Metric": "A number for how good the predictions on held-out rows are.",
    "Held-out rows": "Rows that the model did not learn from, kept to test it.",
    "Protocol": "How the rows are divided into training and test rows, once or several times.",
    "Split by": "By group, rows of one group stay on the same side of a split. By time, a model "
    "learns from the past and is tested on what follows. By copies, repeated rows stay together. "
    "By row, any rows may be parted.",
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
    "Spread": "The standard deviation of a metric over the splits.",
    "Search budget": "How many settings the search may try.",
    "Searched parameters": "The parameters that the search varies. The others stay as set.",
    "Tuning score": "A setting's score by cross-validation within the training rows.",
    "Baseline": "The score of always giving each label's usual answer.",
    # Terms of comparisons and significance tests.
    "More data sets": "Further data sets to compare on. Significance tests need five or more.",
    "Vary a setting": "Rank one method at several values of a parameter.",
    "Preset": "A paper's experiment, with its protocol, metrics and defaults. The quick form has "
    "fewer data sets and splits.",
    "Run folder": "What mlcore run writes: the experiment file, its results, tables and figures.",
    "Extra method": "A method that the paper does not run. It is left out of the paper's ranking, "
    "and joins a second one. Each sweep is ranked on its own too.",
    "Average rank": "A method's place on each data set, 1 being the best, averaged over the sets.",
    "p-value": "How often chance alone would give a difference this large, if there were none.",
    "Friedman test": "Asks whether the methods' average ranks differ by more than chance.",
    "Critical difference": "The least gap in average rank that Nemenyi's test calls significant.",
    "Holm test": "One method against each of the others, corrected for the number of rivals. "
    "Choose that method before you see the results.",
    "Own scores": "Your method's score for each test row and label, as CSV or xlsx. Files that "
    "come under the same name are added together.",
    # Terms of a model's errors and of its use.
    "Hit": "A row that has the label and was given it: a true positive.",
    "False alarm": "A row that was given a label that it does not have: a false positive.",
    "Miss": "A row that has the label but was not given it: a false negative.",
    "F1": "The harmonic mean of precision and recall: high only if both are.",
    "New rows": "Columns are matched to the training file's by name. No one else sees the file.",
}


@cache
def glossary() -> dict[str, str]:
    """Every term with its explanation, in alphabetical order."""
    # The sidebar needs only TERMS, and must not wait for the methods' libraries.
    from mlcore.methods.registry import METHODS

    terms = {metric.title: metric.help for metric in METRICS.values()}
    for method in METHODS.values():
        terms[method.title] = method.summary
        for parameter in method.parameters:
            terms[f"{method.title}: {parameter.label}"] = parameter.help
    return dict(sorted((terms | TERMS).items(), key=lambda entry: entry[0].casefold()))


def explain(term: str) -> str:
    """The line for ``term``, as for a widget's ``help``."""
    return TERMS.get(term) or glossary()[term]
