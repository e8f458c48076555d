"""Terms of comparisons and significance tests."""

TERMS = {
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
}
