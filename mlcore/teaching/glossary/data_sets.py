"""Terms that describe a data set."""

TERMS = {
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
    "Text encoding": "How the file stores letters. Name it if accents or other scripts look wrong.",
}
