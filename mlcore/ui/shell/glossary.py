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
    "Toy labels": "How many labels the toy photos can have.",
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
    "Co-occurrence": "How often two labels are in the same row.",
    "Labels shown": "How many of the commonest labels are drawn.",
    "Choose labels": "Pick the label columns one by one, or count them from either end.",
    "Label columns": "Two or more yes/no columns, or a single column of tags.",
    "Ignored columns": "Columns that are neither features nor labels.",
    "Role": "Models learn from number, category and text. An id names a row, a group's rows stay "
    "together, and time orders the splits.",
    "Header row": "The line of the file that names the columns.",
    "Tag separator": "What stands between two tags in a cell. Choose one, or type your own.",
    "Label values": "What a cell of a yes/no column means. Rows with an unknown are left out.",
    "Hierarchy": "Labels arranged under parents. To obey it, no label may outscore its parent.",
    "Text encoding": "How the file stores letters. Name it if accents or other scripts look wrong.",
    # Terms of RAkEL, LC-RAKEL and the transformations behind them.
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
    "Row map": "The rows along their two main directions (PCA). Other directions are hidden.",
    "Rows inserted": "How many training rows the CF-Tree has taken in so far.",
    "Row": "One example: a line of the data file, counted from 0.",
    "Chance": "What is found when rows are dealt at random to groups of the same sizes.",
    # Terms of MLL-BCT's stages 2 and 3.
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
    # Terms of evaluation and tuning.
    "Data set": "The rows and labels that every page works on. Add your own on the Data page.",
    "Seed": "Fixes every random choice, splits included: the same seed gives the same numbers.",
    "Method": "A way to learn labels from features.",
    "Metric": "A number for how good the predictions on held-out rows are.",
    "Held-out rows": "Rows that the model did not learn from, kept to test it.",
    "Protocol": "How the rows are divided into training and test rows, once or several times.",
    "Split by": "By group, rows of one group stay on the same side of a split. By time, a model "
    "learns from the past and is tested on what follows. By row, neither is heeded.",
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
    "Pin": "Keep a setting, to see it beside others here and on the Compare page.",
    "Spread": "The standard deviation of a metric over the splits.",
    "Overlay": "Sweep one parameter with a plot for each metric, and more curves in each.",
    "Search budget": "How many settings the search may try.",
    "Searched parameters": "The parameters that the search varies. The others stay as set.",
    "Tuning score": "A setting's score by cross-validation within the training rows.",
    "Baseline": "The score of always giving each label's usual answer.",
    # Terms of comparisons and significance tests.
    "More data sets": "Further data sets to compare on. Significance tests need five or more.",
    "Vary a setting": "Rank one method at several values of a parameter. For any other mix of "
    "settings, pin them on the Tune page.",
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
    "Test of pairs": "Holm sets one method against the rest and Nemenyi all against all, both by "
    "average rank. Wilcoxon weighs two methods' differences over the data sets.",
    "Own scores": "Your method's score for each test row and label, as CSV or xlsx. Files that "
    "come under the same name are added together.",
    # Terms of a model's errors and of its use.
    "Hit": "A row that has the label and was given it: a true positive.",
    "False alarm": "A row that was given a label that it does not have: a false positive.",
    "Miss": "A row that has the label but was not given it: a false negative.",
    "Right no": "A row that neither has the label nor was given it: a true negative.",
    "F1": "The harmonic mean of precision and recall: high only if both are.",
    "Curves": "What every possible threshold would do for one label, on the held-out rows.",
    "ROC curve": "Recall against the share of the other rows that raise a false alarm.",
    "Calibration": "Whether, of the rows that score about 0.7, about 70% have the label.",
    "Mix-up": "One label missed in a row that was wrongly given another.",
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
