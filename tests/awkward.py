"""A table with names that Markdown, HTML or a spreadsheet would rewrite.

Each name holds a mark such as "zqa". A mark that is seen without its whole name was rewritten.
"""

import re

import numpy as np
import pandas as pd

LABELS = ["**zqa**", "$zqb$", "<b>zqc", "![zqd](x)", "593.70", "=1+1"]
FEATURES = ["__zqe__", "$zqf$", "<i>zqg</i>", "![zqh](x)", "417.30", "=2+2"]
FILE = "=**zqi** $zqj$ <u>"
NAMES = [*LABELS, *FEATURES, FILE]
QUICK = "splits=2&mll-bct.n_trees=10&methods=br,ml-knn"
# What each page must show somewhere, so that a page with no names cannot pass.
PAGES = {
    "": [*LABELS, FILE],
    "data": NAMES,
    "label-clusters": LABELS,
    "cf-tree": ["<b>zqc", "=1+1"],
    "boosted-features": [*LABELS, "__zqe__", "=2+2"],
    "tune": [],
    "compare": [FILE],
    "predict": LABELS,
}

_FILE_IN_COMMANDS = "zqi-zqj-u"
_MARK = re.compile(r".{0,30}(?:zq[a-j]|(?<![\d.])(?:593\.7|417\.3)(?!\d)).{0,30}")


def written(folder):
    random = np.random.default_rng(0)
    X = random.random((60, len(FEATURES))).round(3)
    Y = (X + random.normal(0, 0.2, X.shape) > 0.55).astype(int)
    frame = pd.concat([pd.DataFrame(X, columns=FEATURES), pd.DataFrame(Y, columns=LABELS)], axis=1)
    frame.to_csv(folder / f"{FILE}.csv", index=False)
    return folder / f"{FILE}.csv"


def rewritten(text, escape=str):
    """The places where a name stands in ``text`` other than as ``escape`` writes it."""
    for name in [*NAMES, _FILE_IN_COMMANDS]:
        text = text.replace(escape(name), "")
    return _MARK.findall(text.replace(_FILE_IN_COMMANDS, ""))
