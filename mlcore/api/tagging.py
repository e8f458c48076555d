"""``tag_rest``, and what it gives."""

from collections.abc import Iterable, Mapping
from pathlib import Path

import numpy as np
import pandas as pd

from mlcore.api.arguments import DataLike, one_dataset
from mlcore.api.best import BestModel
from mlcore.api.display import Shown
from mlcore.checks import check_choice, check_number
from mlcore.data.writing import own_table
from mlcore.engine.progress import progress_bar
from mlcore.engine.recipe import Recipe
from mlcore.files import write_file
from mlcore.models.table import beside, label_lists
from mlcore.parallel import limited_threads
from mlcore.tagging import counts, learning, promise
from mlcore.tagging.learning import DEFAULT_SECONDS, Suggestions
from mlcore.tagging.sample import random_order
from mlcore.tagging.sheet import Edits, Sheet, has_unknown
from mlcore.wording import counted, listing, quoted

DEFAULT_PRECISION, BATCH = 0.9, 25
_SHEET_NOTES = ("Low to high is a 95% interval.", "Tags marked sure or check are model-labelled.")


class Tagging(Shown):
    """A sheet with its tags filled in. A row is a position in the file's table, from 0.

    Attributes
    ----------
    model : BestModel
        The model that suggested the tags. Save it to tag later rows.
    precision : float
        What is promised of the sure tags, with 90% confidence.
    needs_random_rows : str or None
        Why there is no promise and there are no counts, if a random batch must be tagged first.
    notes : list of str
        Reasons for doubt.

    Examples
    --------
    >>> import mlcore, pandas as pd
    >>> walks = pd.DataFrame({"km": range(200), "tags": ["easy"] * 100 + ["long"] * 100})
    >>> walks.loc[walks.index % 4 > 0, "tags"] = "?"
    >>> data = mlcore.load_dataset(walks, labels="tags", label_values={"?": "unknown"})
    >>> mlcore.tag_rest(data, seconds=3).counts().columns.tolist()
    ['label', 'count', 'low', 'high']
    """

    def __init__(self, suggestions: Suggestions, edits: Edits, precision: float) -> None:
        self.suggestions, self.edits, self.precision = suggestions, edits, precision
        self.model = BestModel(suggestions.winner)
        # The race's score is not used here: the untagged rows resemble the tagged ones just as
        # those resemble each other, and the promise and the counts allow for rare labels.
        self.notes = [note for note in self.model.notes if note not in suggestions.winner.doubts]
        self._sheet, self._scores = suggestions.sheet, suggestions.probabilities
        # Only a suggested tag can be sure, or a low precision would fill the sheet with wrong ones.
        self._suggested = self._scores * suggestions.predicted
        self._hand = self._sheet.tags(edits)
        self._is_unknown = np.isnan(self._hand)
        self._is_open = has_unknown(self._hand)
        self._predicted = np.where(self._is_unknown, suggestions.predicted, self._hand).astype(int)
        self._sample = suggestions.sample(edits)
        cutoff = promise.cutoff_for(self.trade(), precision)
        self._is_sure = self._is_unknown & (self._suggested >= cutoff)
        is_unsure = self._is_unknown & ~self._is_sure & (self._predicted == 1)
        is_sure_row = self._is_sure.any(axis=1) & ~is_unsure.any(axis=1)
        self._sources = np.select([~self._is_open, is_sure_row], ["hand", "sure"], "check")

    @property
    def needs_random_rows(self) -> str | None:
        if len(self._sample) or not self._is_open.any():
            return None
        column = self._sheet.telling_column
        cause = "Too few rows are fully tagged"
        if column:
            cause = f"The tagged rows differ from the others in {quoted(column)}"
        return f"{cause}, so they cannot speak for the rest. Tag {BATCH} random rows first."

    def trade(self, growth: int = 1) -> pd.DataFrame:
        """How many suggested tags are ``sure`` at each ``precision`` that can be promised.

        The sure tags are those whose score reaches the ``cutoff``. With ``growth``, it is a
        forecast for that many times the random rows, if the model stayed as good as it is.
        """
        sample = np.tile(self._sample, growth)
        # Corrections that a model proposed would flatter it.
        truth = self._sheet.tags(Edits(self.edits.answers))[sample]
        return promise.trade(truth, self._suggested[sample], self._suggested[self._is_unknown])

    def frame(self) -> pd.DataFrame:
        """Every row of the file, in its order: its own columns, and then ours.

        ``tags`` names a row's tags, and ``source`` says where they come from: "hand", "sure" if
        every suggested one is sure, or else "check". Each label has ``predicted:NAME``,
        ``score:NAME`` and ``sure:NAME``, which for a hand tag all repeat that tag. A column of
        your own with one of these names gets " (input)" added.
        """
        return beside(self._sheet.data.table, self._added())

    def counts(self, by: str | None = None) -> pd.DataFrame:
        """For each ``label``, the ``count`` of rows that have it, from ``low`` to ``high``.

        That is a 95% interval. ``by`` names a column, and gives the counts for each of its values.
        Without a random sample of tagged rows, a ``ValueError`` asks for one.
        """
        if self.needs_random_rows:
            raise ValueError(f"{self.needs_random_rows} next_rows() gives them.")
        return counts.count_table(self._sheet, self._hand, self._scores, self._sample, by)

    def next_rows(self, n: int = BATCH, pick: str = "random") -> pd.DataFrame:
        """The rows of ``frame()`` to tag next.

        Rows picked at "random" sharpen the promise and the counts, if none is skipped. Tag them in
        your file, or give them to ``with_answers``. Rows picked by "doubt" teach the model a little
        more. Give those only to ``with_answers``: in a file, they would pass for random.
        """
        check_number("n", n, 1, whole=True)
        check_choice("pick", pick, ("random", "doubt"))
        if pick == "random":
            order = random_order(len(self._hand))
        else:
            doubt = (self._scores * (1 - self._scores) * self._is_unknown).sum(axis=1)
            order = np.argsort(-doubt, kind="stable")
        return self.frame().iloc[order[self._is_open[order]][:n]]

    def with_answers(
        self, answers: Mapping[int, Iterable[str]], seconds: float = DEFAULT_SECONDS
    ) -> "Tagging":
        """A new tagging, whose model has also learned these rows' tags, such as ``{7: ["price"]}``.

        The method that won is fitted again, without another race.
        """
        given = {row: [own] if isinstance(own, str) else list(own) for row, own in answers.items()}
        for row, tags in given.items():
            check_number("row", row, 0, len(self._hand) - 1, whole=True)
            if not self._sheet.is_open[row]:
                raise ValueError(f"Row {row} is tagged in the file, and stays so. Leave it out.")
            _check_labels(tags, self._sheet)
        edits = self.edits._replace(answers={**self.edits.answers, **given})
        runners, seed = [[self.suggestions.winner.recipe]], self.model.about["seed"]
        suggestions = _learn(self._sheet, edits, runners, seconds, seed)
        return Tagging(suggestions, edits, self.precision)

    def learning_curve(self) -> pd.DataFrame:
        """What more tagging would bring: the ``score`` at each number of tagged ``rows``.

        The score is the macro average precision. Where it is not ``measured``, it is a forecast
        for two and four times the rows. There, ``precision`` is the most that could be promised
        if the new rows were random and the model only as good as now.
        """
        table = learning.learning_curve(self.suggestions)
        promised = [self.trade(growth)["precision"].max() for growth in learning.GROWTHS]
        table.loc[~table["measured"], "precision"] = promised
        return table

    def save(self, path: str | Path) -> None:
        """Write your own table with its blank tags filled in, and our columns after yours.

        A workbook keeps its other sheets and its formats, and gains a sheet of counts.
        """
        write_file(path, self.to_bytes(Path(path).suffix.lower()))

    def to_bytes(self, suffix: str) -> bytes:
        """What ``save`` writes to a file whose name ends in ``suffix``."""
        data, sheets = self._sheet.data, {}
        if suffix == ".xlsx" and not self.needs_random_rows:
            sheets["Counts"] = self.counts().assign(note=pd.Series([*_SHEET_NOTES, self.headline]))
        rows = np.flatnonzero(self._sheet.is_open).tolist()
        rows += [row for row, _ in self.edits.corrections]
        labels = {row: self._predicted[row] for row in sorted(rows)}
        added = self._added()
        if data.roles.get("tags") == "label":
            added = added.drop(columns="tags")
        return own_table(data, suffix, added=added, labels=labels, sheets=sheets)

    @property
    def headline(self) -> str:
        """What is promised, in a sentence."""
        if not self._is_open.any():
            return "Every row has your tags."
        if self.needs_random_rows:
            return "The rest have suggested tags, but nothing can be promised or counted yet."
        n_sure, trade = int(self._is_sure.sum()), self.trade()
        if n_sure:
            n_suggested = int(self._predicted[self._is_unknown].sum())
            return (
                f"{n_sure:,} of {counted(n_suggested, 'suggested tag')} are sure: at least "
                f"{self.precision:.0%} of those are right."
            )
        none = f"No tag can be promised at {self.precision:.0%} precision yet."
        if trade.empty:
            return none
        best = np.floor(trade["precision"].max() * 20) / 20
        return f"{none} At {best:.0%}, {trade['sure'][trade['precision'] >= best].max():,} can."

    @property
    def detail(self) -> str:
        """How many rows are of each source, in a sentence."""
        sources = self._sources[self._sheet.is_row].tolist()
        hand, sure, check = map(sources.count, ("hand", "sure", "check"))
        return self.needs_random_rows or (
            f"{counted(hand, 'row')} with your tags, {sure:,} with only sure tags, and {check:,} "
            "to check. A sure row may still lack a tag."
        )

    def _added(self) -> pd.DataFrame:
        names = self._sheet.label_names
        tags = label_lists(self._predicted, names)
        parts = {
            "predicted": self._predicted,
            "score": np.where(self._is_unknown, self._scores, self._hand),
            "sure": np.where(self._is_unknown, self._is_sure, self._hand).astype(int),
        }
        columns = {
            f"{kind}:{name}": values[:, label]
            for kind, values in parts.items()
            for label, name in enumerate(names)
        }
        return pd.DataFrame({"tags": tags, "source": self._sources, **columns})

    def _shown(self) -> tuple[str, pd.DataFrame]:
        caption = f"{self.headline}\n{self.detail}"
        if self.needs_random_rows:
            return caption, self.next_rows().iloc[:, : self._sheet.data.table.shape[1]]
        return caption, self.counts().set_index("label").rename_axis(None)


def tag_rest(
    data: DataLike,
    precision: float = DEFAULT_PRECISION,
    seconds: float = DEFAULT_SECONDS,
    seed: int = 0,
    *,
    descriptions: Mapping[str, str] | None = None,
    sentence_model: str | None = None,
    n_jobs: int | None = -1,
    progress: bool | None = None,
) -> Tagging:
    """Learn from a sheet's tagged rows, tag the others, and say which tags can be trusted.

    Parameters
    ----------
    data : Dataset, name or path
        One data set with untagged rows. Load it with ``label_values={"": "unknown"}``.
    precision : float
        The share of the sure tags that must be right.
    seconds : float
        The time to plan for. Reading tens of thousands of texts takes longer.
    seed : int
        Seeds the folds and the methods.
    descriptions : dict, optional
        A few words on what a label means, by its name. They stand in for the name.
    sentence_model : str, optional
        A folder, or a name on Hugging Face, such as that of a multilingual model.
    n_jobs, progress
        As for ``compare``.

    Examples
    --------
    >>> import mlcore, pandas as pd
    >>> walks = pd.DataFrame({"km": range(200), "tags": ["easy"] * 100 + ["long"] * 100})
    >>> walks.loc[walks.index % 4 > 0, "tags"] = ""
    >>> data = mlcore.load_dataset(walks, labels="tags", label_values={"": "unknown"})
    >>> mlcore.tag_rest(data, seconds=3).frame()["tags"].iloc[-1]
    'long'
    """
    check_number("precision", precision, 0, 1, above_low=True)
    check_number("seconds", seconds, 0, above_low=True)
    sheet = Sheet(one_dataset("tag_rest", data, seed))
    _check_labels(descriptions or {}, sheet)
    runners = learning.entrants(sheet.to_learn_from(Edits()), descriptions or {}, sentence_model)
    if not sheet.is_open.any():
        raise ValueError(
            f"Every row of {sheet.data.name} has its tags. If a blank means that a row is not yet "
            "tagged, load it with label_values={'': 'unknown'}."
        )
    with limited_threads(n_jobs):
        suggestions = _learn(sheet, Edits(), runners, float(seconds), int(seed), progress)
    return Tagging(suggestions, Edits(), precision)


def _check_labels(names: Iterable[str], sheet: Sheet) -> None:
    for name in names:
        if name not in sheet.label_names:
            raise ValueError(
                f"There is no label {name!r}; choose from {listing(sheet.label_names)}."
            )


def _learn(
    sheet: Sheet,
    edits: Edits,
    runners: list[list[Recipe]],
    seconds: float,
    seed: int,
    progress: bool | None = None,
) -> Suggestions:
    """Race and suggest, with a progress bar."""

    def report(doing: str, share: float) -> None:
        bar.set_description_str(doing, refresh=False)
        bar.update(round(100 * share) - bar.n)

    with progress_bar(100, progress) as bar:
        bar.bar_format = "{elapsed} |{bar:20}| {desc}"
        winner = learning.race(sheet.to_learn_from(edits), runners, seconds, seed, report)
        return learning.suggest(sheet, edits, winner, report)
