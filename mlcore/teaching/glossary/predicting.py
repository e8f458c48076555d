"""Terms of a model's errors and of its use."""

TERMS = {
    "Hit": "A row that has the label and was given it: a true positive.",
    "False alarm": "A row that was given a label that it does not have: a false positive.",
    "Miss": "A row that has the label but was not given it: a false negative.",
    "Right no": "A row that neither has the label nor was given it: a true negative.",
    "F1": "The harmonic mean of precision and recall: high only if both are.",
    "Curves": "What every possible threshold would do for one label, on the held-out rows.",
    "ROC curve": "Recall against the share of the other rows that raise a false alarm.",
    "Calibration": "Whether, of the rows that score about 0.7, about 70% have the label.",
    "Mix-up": "One label missed in a row that was wrongly given another.",
    "New rows": "Columns are matched to the training file's by name. The file is not stored.",
}
