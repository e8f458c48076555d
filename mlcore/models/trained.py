"""A fitted model with all that it needs to label a new file."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from mlcore.arrays import Floats, Integers, Labels, Matrix
from mlcore.checks import check_number
from mlcore.data.columns.schema import Schema
from mlcore.data.dataset import Dataset
from mlcore.data.loading import load_rows, row_chunks
from mlcore.data.writing import table_bytes, write_chunks
from mlcore.engine.fitting import Fit
from mlcore.engine.pipeline import LabelPipeline
from mlcore.evaluation.calibration import Calibration
from mlcore.evaluation.hierarchy import Links, obeying
from mlcore.evaluation.thresholds import Thresholds, top_labels
from mlcore.features.encoder import AnyRows, ColumnEncoder
from mlcore.files import write_file
from mlcore.methods.base import label_scores
from mlcore.methods.registry import METHODS
from mlcore.models.model_file import ModelFileError, model_bytes, opened_model
from mlcore.models.privacy import keeps_rows, made_up_rows
from mlcore.models.table import answer_columns, beside, has_labels, true_lists
from mlcore.models.why.reasons import reasons
from mlcore.parallel import one_blas_thread
from mlcore.wording import counted, listing

NewRows: TypeAlias = str | Path | pd.DataFrame | pd.Series | Mapping[str, Any] | Sequence[Any]

SUFFIX = ".mlcore"
_ROWS_TO_IMITATE = 200


@dataclass(frozen=True, eq=False, repr=False)
class TrainedModel:
    """A fitted model with its input encoding and thresholds, from ``train_model`` or a file.

    Attributes
    ----------
    about : dict
        The method, setting, threshold rule, seed and training data.
    estimator : estimator
        The method's fitted estimator. It takes encoded rows, and knows no learned thresholds.

    Examples
    --------
    >>> import mlcore, pandas as pd
    >>> walks = pd.DataFrame({"km": [1, 2, 8, 9], "tags": ["easy", "easy", "long", "long"]})
    >>> model = mlcore.train_model(mlcore.load_dataset(walks, labels="tags"), "br")
    >>> model.predict(pd.DataFrame({"km": [10]}))["predicted labels"].tolist()
    ['long']
    """

    estimator: Any
    # How the training file and its labels were written.
    schema: Schema
    labels: tuple[str, ...]
    thresholds: Thresholds
    about: dict[str, Any]
    # Made-up rows, whose scores a saved copy must give again.
    check_rows: Floats
    encoder: ColumnEncoder
    # Whether the estimator's own predict decides, in place of the thresholds.
    own_predict: bool = False
    # The hierarchy that scores and predictions obey.
    links: Links = ()
    calibration: Calibration | None = None

    @classmethod
    def of(cls, fit: Fit) -> "TrainedModel":
        trial, data, pipeline = fit.trial, fit.trial.data, fit.pipeline
        if data.schema is None:
            raise ValueError(f"{data.name} was not read from a table; read it with load_dataset.")
        about = {
            "method": trial.method.name if trial.method.name in METHODS else trial.method.title,
            "setting": trial.method.defaults(data.n_labels) | dict(trial.setting),
            "threshold_rule": trial.rule,
            "seed": trial.seed,
            "data": data.name,
            "rows": len(trial.split.train),
        }
        some = trial.split.train[:: 1 + len(trial.split.train) // _ROWS_TO_IMITATE]
        return cls(
            fit.model,
            data.schema,
            tuple(data.label_names),
            fit.thresholds,
            about,
            made_up_rows(pipeline.encoder.transform(data.take(some))),
            pipeline.encoder,
            pipeline.thresholds is None,
            trial.links,
        )

    @property
    def pipeline(self) -> LabelPipeline:
        thresholds = None if self.own_predict else self.thresholds
        return LabelPipeline(
            self.encoder, self.estimator, thresholds, links=self.links, calibration=self.calibration
        )

    def predict(
        self,
        path: NewRows,
        *,
        out: str | Path | None = None,
        threshold: float | None = None,
        top: int | None = None,
        encoding: str | None = None,
        sheet: str | int | None = None,
    ) -> pd.DataFrame:
        """Your table, with each row's labels and scores added. Bad input raises ``DatasetError``.

        Its ``attrs["notes"]`` says what was converted or left out.

        Parameters
        ----------
        path : str, Path, DataFrame, dict or list
            The new rows, with the columns that the model learned from, in any order. A dict is one
            row, and a list holds several. The table keeps a DataFrame's index. A model of one text
            column also takes a list or a Series of texts, or a ``.txt`` file with one on each line.
        out : str or Path, optional
            Also write the table to this file. A name that ends in ``.parquet`` or ``.xlsx`` keeps
            text exactly; any other gives CSV, guarded for spreadsheets.
        threshold : float, optional
            Give the labels that score at least this, in place of the model's own rule.
        top : int, optional
            Give each row this many of its best labels; with a ``threshold``, at most so many.
        encoding, sheet : optional
            The file's text encoding, if the guess is wrong, and the sheet of a workbook.
        """
        source, rows = self._as_table(path), None
        if _are_records(source):
            # Dicts go straight to the encoder, as reading them like a file would be slow.
            scores, predicted = self.answers(source, threshold, top)
            own = pd.DataFrame(source)
            numbers = None if "row" in own else np.arange(len(own))
            added = answer_columns(scores, predicted, self.labels, numbers)
        else:
            rows = self.read(source, encoding, sheet)
            own, added = rows.table, self.added(rows, *self.answers(rows, threshold, top))
        table = beside(own, added)
        if out is not None:
            suffix = Path(str(out)).suffix
            if rows:
                write_file(out, partial(write_chunks, suffix=suffix, chunks=[(rows, added)]))
            else:
                write_file(out, table_bytes(table, suffix))
        if isinstance(source, pd.DataFrame):
            # Without its names, which are columns of the table and would make a merge ambiguous.
            table.index = source.index.set_names([None] * source.index.nlevels)
        table.attrs["notes"] = rows.notes if rows else []
        return table

    def labelled_chunks(
        self, path: Path, threshold: float | None, top: int | None, **reading: Any
    ) -> Iterator[tuple[Dataset, pd.DataFrame]]:
        """A file of any length, a few thousand rows at a time, each part with its added columns."""
        start, with_truth = 0, False
        for rows in row_chunks(path, self.schema, self.encoder.columns_, **reading):
            # The header is written with the first chunk, so that one decides the columns.
            with_truth = with_truth if start else has_labels(rows)
            yield rows, self.added(rows, *self.answers(rows, threshold, top), start, with_truth)
            start += rows.n_rows

    def explain(
        self,
        rows: NewRows,
        label: str,
        *,
        top: int | None = 8,
        encoding: str | None = None,
    ) -> pd.DataFrame:
        """The columns or words that pushed each row's score for a label up and down.

        Parameters
        ----------
        rows : str, Path, DataFrame, dict or list
            As for ``predict``. An estimate can take a second for each row, so give few.
        label : str
            The label's name.
        top : int or None
            The most columns or words to name for each row. None names all that count.
        encoding : str, optional
            As for ``predict``.

        Returns
        -------
        DataFrame
            For each ``row``, counted from 0, the strongest ``contribution`` first. Its ``kind`` is
            "column", "word" or "absent word", with the ``column`` and the row's ``value`` or word.
            A number has its ``mean`` in training, if the model kept that. Then come "others" and
            "base", so that a row's contributions add up to its score, or to the score's log-odds
            if ``scale`` says so. Where ``exact`` is False, the model has no contributions of its
            own, and these are estimates.

        Examples
        --------
        >>> import mlcore, pandas as pd
        >>> walks = pd.DataFrame({"km": [1, 2, 8, 9], "tags": ["easy", "easy", "long", "long"]})
        >>> model = mlcore.train_model(mlcore.load_dataset(walks, labels="tags"), "br")
        >>> why = model.explain(pd.DataFrame({"km": [10]}), "long")
        >>> why.loc[0, ["column", "value"]].tolist()
        ['km', '10']
        """
        if not isinstance(label, str) or label not in self.labels:
            raise ValueError(f"label is {label!r:.80}; give one name from {listing(self.labels)}.")
        if top is not None:
            check_number("top", top, 1, whole=True)
        source = self._as_table(rows)
        read = self.read(pd.DataFrame(source) if _are_records(source) else source, encoding)
        table = self.reasons_for(read, np.arange(read.n_rows), self.labels.index(label), top)
        table.attrs["notes"] = read.notes
        return table

    def reasons_for(
        self, rows: Dataset, chosen: Integers, label: int, top: int | None
    ) -> pd.DataFrame:
        """``explain``, for the ``chosen`` of rows that are already read."""
        with one_blas_thread:
            return reasons(self.pipeline, self.check_rows, rows, chosen, label, top)

    def read(
        self, source: Any, encoding: str | None = None, sheet: str | int | None = None
    ) -> Dataset:
        """Every row of a file or a DataFrame, read as the training rows were."""
        return load_rows(source, self.schema, self.encoder.columns_, encoding=encoding, sheet=sheet)

    def _as_table(self, given: Any) -> Any:
        """A list of texts as a DataFrame, a dict as a list of one, and anything else as it is."""
        if isinstance(given, Mapping):
            return [given]
        names = self.encoder.text_columns_
        if (
            len(names) == 1
            and not self.encoder.features_
            and isinstance(given, list | tuple | pd.Series)
        ):
            texts = pd.Series(given, dtype=object)
            # A row of a table is a Series too, whose index names the column.
            is_a_row = names[0] in texts.index
            if not is_a_row and all(isinstance(text, str) for text in texts.dropna()):
                return texts.to_frame(names[0])
        return given

    def save(self, path: str | Path) -> None:
        """Write a file for ``load_model``. An earlier file is replaced whole, or not at all.

        Parameters
        ----------
        path : str or Path
            By custom it ends in ``.mlcore``.
        """
        write_file(path, self.to_bytes())

    @property
    def sharing_notes(self) -> list[str]:
        """What to know before handing its file to others."""
        if not keeps_rows(self.estimator):
            return []
        return ["This method keeps training rows in its file. Share it as you would the data."]

    def answers(
        self, rows: AnyRows, threshold: float | None = None, top: int | None = None
    ) -> tuple[Floats, Labels]:
        """The scores, and the predicted labels. The other arguments are as for ``predict``."""
        if threshold is not None:
            low, high = (0, 1) if self.calibration else (-1e30, 1e30)
            check_number("threshold", threshold, low, high)
        if top is not None:
            check_number("top", top, 1, whole=True)
        pipeline = self.pipeline
        scores = pipeline.decision_function(rows)
        if threshold is None and top is None:
            own = pipeline.predict(rows) if self.own_predict else self.thresholds.apply(scores)
            return scores, obeying(own, self.links)
        is_high = scores >= (-np.inf if threshold is None else threshold)
        is_best = top_labels(scores, top or len(self.labels), self.links)
        return scores, (is_high & is_best).astype(np.int8)

    def added(
        self,
        rows: Dataset,
        scores: Floats,
        predicted: Labels,
        start: int = 0,
        with_truth: bool | None = None,
    ) -> pd.DataFrame:
        """The columns to put after the table's own. ``start`` is the first row's number."""
        numbers = None if "row" in rows.written else np.arange(start, start + rows.n_rows)
        with_truth = has_labels(rows) if with_truth is None else with_truth
        truth = true_lists(rows) if with_truth else None
        return answer_columns(scores, predicted, self.labels, numbers, truth)

    def to_bytes(self, **further: Any) -> bytes:
        """The model's file. ``further`` parts are stored under their own names."""
        plain = {
            "about": self.about,
            "labels": self.labels,
            "links": self.links,
            "schema": self.schema.to_dict(),
            "cutoffs": self.thresholds.cutoffs.tolist(),
            "strict": self.thresholds.strict,
            "at_least_one_of": self.thresholds.at_least_one_of,
        }
        checks = {"check_rows": self.check_rows, "check_scores": self.scores(self.check_rows)}
        steps = {"encoder": self.encoder, "estimator": self.estimator}
        return model_bytes(plain, checks | steps | {"calibration": self.calibration} | further)

    def scores(self, X: Matrix) -> Floats:
        """Rows x labels, for rows that are already encoded."""
        with one_blas_thread:
            return label_scores(self.estimator, X)

    def __repr__(self) -> str:
        rows = f"{self.about['rows']:,} rows of {self.about['data']}"
        labels = counted(len(self.labels), "label")
        return f"<{self.about['method']} for {labels}, fitted on {rows}>"


def _are_records(given: Any) -> bool:
    if not isinstance(given, list | tuple) or not given:
        return False
    return all(isinstance(row, Mapping) for row in given)


def load_model(path: str | Path) -> TrainedModel:
    """Open a saved model. Nothing in the file is run.

    A file that is damaged, too new, or no longer gives its own scores raises ``ValueError``.

    Parameters
    ----------
    path : str or Path
        A file from a model's ``save``, from ``mlcore train`` or from the Model page.

    Examples
    --------
    >>> import mlcore
    >>> mlcore.train_model("photos", "br").save("photos.mlcore")
    >>> mlcore.load_model("photos.mlcore")
    <br for 12 labels, fitted on 400 rows of photos>
    """
    with opened_model(path) as (manifest, reader):
        estimator, about = reader.unpack(manifest["estimator"]), manifest["about"]
        model = TrainedModel(
            estimator,
            Schema.from_dict(manifest["schema"]),
            tuple(manifest["labels"]),
            Thresholds(
                np.array(manifest["cutoffs"], dtype=float),
                manifest["strict"],
                tuple(manifest["at_least_one_of"]),
            ),
            about,
            reader.unpack(manifest["check_rows"]),
            reader.unpack(manifest["encoder"]),
            links=tuple(map(tuple, manifest["links"])),
            calibration=reader.unpack(manifest["calibration"]),
            own_predict=about["threshold_rule"] == "fixed" and not estimator.cutoff.exact,
        )
        n_labels = {len(model.labels), len(model.thresholds.cutoffs), estimator.n_labels_}
        width = len(model.encoder.get_feature_names_out())
        named = {*np.ravel(model.links), *model.thresholds.at_least_one_of}
        is_linked = named <= set(range(estimator.n_labels_))
        if model.calibration:
            n_labels.add(model.calibration.log_odds.shape[1])
        if len(n_labels) > 1 or not is_linked or width != estimator.n_features_in_:
            raise ValueError("The parts of the model do not fit together.")
        expected = reader.unpack(manifest["check_scores"])
        repeated = np.isclose(model.scores(model.check_rows), expected, atol=1e-4).all(axis=1)
        # Another processor's rounding may tip one row's vote.
        if (~repeated).sum() > 1:
            raise ModelFileError(
                f"{Path(path).name} no longer gives the scores that it gave when release "
                f"{manifest['saved_by']} saved it. Use that release, or train the model again."
            )
    return model
