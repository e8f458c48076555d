"""``suspect_labels``."""

import pandas as pd

from mlcore.api.arguments import DataLike, one_dataset
from mlcore.engine.store import ResultStore
from mlcore.models.suspects import Search
from mlcore.parallel import limited_threads


def suspect_labels(
    data: DataLike, seed: int = 0, *, split_by: str | None = None, n_jobs: int | None = -1
) -> pd.DataFrame:
    """The given labels that look wrong, the likeliest mistake first.

    Each row is scored by models that learned from the other folds. Hard rows rank high as well as
    wrong ones, so look at each before you change it. ``data`` is not altered.

    Parameters
    ----------
    data : Dataset, name or path
        One data set. The rows of a test file are checked too, but nothing learns from them.
    seed : int
        Seeds the folds and the trees.
    split_by, n_jobs
        As for ``compare``. By time, the earliest rows cannot be checked.

    Returns
    -------
    DataFrame
        ``row`` is the place in ``data``, from 0, and ``label`` a name. ``given`` is the table's 0
        or 1, and ``score``, from 0 to 1, is how much the row looks like those with that label. It
        has the pairs in which the two are more than 0.5 apart. ``attrs["notes"]`` names what could
        not be checked, such as a label that no other fold has.

    Examples
    --------
    >>> import mlcore, pandas as pd
    >>> walks = pd.DataFrame({"km": range(40), "tags": ["easy"] * 20 + ["long"] * 20})
    >>> walks.loc[3, "tags"] = "easy; long"
    >>> suspects = mlcore.suspect_labels(mlcore.load_dataset(walks, labels="tags"))
    >>> suspects[["row", "label", "given"]].head(1)
       row label  given
    0    3  long      1
    """
    rows = one_dataset("suspect_labels", data, seed)
    with limited_threads(n_jobs):
        found = Search(rows, int(seed), split_by).run(ResultStore())
    found.table.attrs["notes"] = found.notes
    return found.table
