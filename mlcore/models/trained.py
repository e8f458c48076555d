"""A fitted model with all that it needs to label a new file."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from mlcore.arrays import Floats, Integers, Labels, Matrix
from mlcore.checks import check_number
from mlcore.data.columns.labels import hints_for
from mlcore.data.columns.rows import Rows
from mlcore.data.columns.schema import Notation, Schema
from mlcore.data.dataset import Dataset
from mlcore.data.errors import counted, listing
from mlcore.data.loading import load_rows
from mlcore.data.spreadsheet import table_bytes
from mlcore.engine.pipeline import LabelPipeline
from mlcore.evaluation.hierarchy import Links, obeying
from mlcore.evaluation.splits import Split, blocks_of
from mlcore.evaluation.thresholds import Thresholds
from mlcore.features.encoder import ColumnEncoder
from mlcore.files import write_file
from mlcore.methods.base import label_scores
from mlcore.methods.registry import METHODS
from mlcore.models.model_file import TEXT_VERSION, ModelFileError, model_bytes, opened_model
from mlcore.models.table import label_lists, prediction_table
from mlcore.models.why.reasons import reasons
from mlcore.parallel import one_blas_thread

if TYPE_CHECKING:
    from mlcore.engine.fitting import Fit

SUFFIX = ".mlcore"
N_CHECK_ROWS = 12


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
    schema: Schema
    thresholds: Thresholds
    about: dict[str, Any]
    # Made-up rows, whose scores a saved copy must give again.
    check_rows: Floats
    encoder: ColumnEncoder = ColumnEncoder()  # noqa: RUF009 (an old pickle has none of its own)
    # Whether the estimator's own predict decides, in place of the thresholds.
    own_predict: bool = False
    # The hierarchy that scores and predictions obey.
    links: Links = ()

    @classmethod
    def of(cls, fit: "Fit") -> "TrainedModel":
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
        rows, own = _blended(data, trial.split.train, pipeline.encoder), pipeline.thresholds is None
        return cls(
            fit.model, data.schema, fit.thresholds, about, rows, pipeline.encoder, own, trial.links
        )

    @property
    def pipeline(self) -> LabelPipeline:
        thresholds = None if self.own_predict else self.thresholds
        return LabelPipeline(self.encoder, self.estimator, thresholds, links=self.links)

    def predict(
        self,
        path: str | Path | pd.DataFrame | pd.Series | Sequence[str],
        *,
        out: str | Path | None = None,
        encoding: str | None = None,
    ) -> pd.DataFrame:
        """A table with each new row's labels and scores. Bad input raises ``DatasetError``.

        Its ``attrs["notes"]`` says what was converted or left out.

        Parameters
        ----------
        path : str, Path, DataFrame or list of str
            The new rows, with the columns that the model learned from, in any order. The table
            keeps a DataFrame's index. A model of one text column also takes a list or a Series
            of texts, or a ``.txt`` file with one on each line.
        out : str or Path, optional
            Also write the table to this file. A name that ends in ``.parquet`` or ``.xlsx`` keeps
            text exactly; any other gives CSV, guarded for spreadsheets.
        encoding : str, optional
            The file's text encoding, if the guess is wrong.
        """
        source = self._as_table(path)
        rows = load_rows(source, self.schema, encoding=encoding)
        table = self.table(rows, *self.answers(rows))
        if out is not None:
            write_file(out, table_bytes(table, Path(str(out)).suffix))
        if isinstance(source, pd.DataFrame):
            # Without its names, which are columns of the table and would make a merge ambiguous.
            table.index = source.index.set_names([None] * source.index.nlevels)
        table.attrs["notes"] = rows.notes
        return table

    def explain(
        self,
        rows: str | Path | pd.DataFrame | pd.Series | Sequence[str],
        label: str,
        *,
        top: int | None = 8,
        encoding: str | None = None,
    ) -> pd.DataFrame:
        """The columns or words that pushed each row's score for a label up and down.

        Parameters
        ----------
        rows : str, Path, DataFrame or list of str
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
        labels = self.schema.labels
        if not isinstance(label, str) or label not in labels:
            raise ValueError(f"label is {label!r:.80}; give one name from {listing(labels)}.")
        if top is not None:
            check_number("top", top, 1, whole=True)
        read = load_rows(self._as_table(rows), self.schema, encoding=encoding)
        table = reasons(self, read, np.arange(read.X.shape[0]), labels.index(label), top)
        table.attrs["notes"] = read.notes
        return table

    def _as_table(self, given: Any) -> Any:
        """A list of texts as a DataFrame, and anything else as it is."""
        if hints_for(self.schema).only_text and isinstance(given, list | tuple | pd.Series):
            texts = pd.Series(given, dtype=object)
            # A row of a table is a Series too, whose index names the column.
            is_a_row = self.schema.texts[0] in texts.index
            if not is_a_row and all(isinstance(text, str) for text in texts.dropna()):
                return texts.to_frame(self.schema.texts[0])
        return given

    def save(self, path: str | Path) -> None:
        """Write a file for ``load_model``. An earlier file is replaced whole, or not at all.

        Parameters
        ----------
        path : str or Path
            By custom it ends in ``.mlcore``.
        """
        write_file(path, self.to_bytes())

    def answers(self, rows: Rows) -> tuple[Floats, Labels]:
        """The scores, and the predicted labels."""
        scores = self.pipeline.decision_function(rows)
        if self.own_predict:
            return scores, self.pipeline.predict(rows)
        return scores, obeying(self.thresholds.apply(scores), self.links)

    def table(self, rows: Rows, scores: Floats, predicted: Labels) -> pd.DataFrame:
        names, truth = self.schema.labels, None
        if rows.Y is not None and rows.labelled.any():
            lists = zip(label_lists(rows.Y, names), rows.labelled, strict=True)
            truth = [labels if is_known else "?" for labels, is_known in lists]
        return prediction_table(scores, predicted, names, rows.identifiers, truth)

    def to_bytes(self) -> bytes:
        plain = {
            "about": self.about,
            "schema": self.schema.to_dict(),
            "cutoffs": self.thresholds.cutoffs.tolist(),
            "strict": self.thresholds.strict,
        }
        checks = {"check_rows": self.check_rows, "check_scores": self.scores(self.check_rows)}
        later: dict[str, Any] = {"encoder": self.encoder} if self.schema.texts else {}
        later |= {"links": [list(link) for link in self.links]} if self.links else {}
        is_later = later or any(feature.width for feature in self.schema.features)
        is_later = is_later or self.schema.notation != Notation()
        parts = checks | {"estimator": self.estimator} | later
        return model_bytes(plain, parts, TEXT_VERSION if is_later else 1)

    def scores(self, X: Matrix) -> Floats:
        """Rows x labels, for rows that are already encoded."""
        with one_blas_thread:
            return label_scores(self.estimator, X)

    def __repr__(self) -> str:
        rows = f"{self.about['rows']:,} rows of {self.about['data']}"
        labels = counted(len(self.schema.labels), "label")
        return f"<{self.about['method']} for {labels}, fitted on {rows}>"


def load_model(path: str | Path) -> TrainedModel:
    """Open a saved model. Nothing in the file is run.

    A file that is damaged, too new, or no longer gives its own scores raises ``ValueError``.

    Parameters
    ----------
    path : str or Path
        A file from a model's ``save``, from ``mlcore train`` or from the Predict page.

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
            Thresholds(np.array(manifest["cutoffs"], dtype=float), manifest["strict"]),
            about,
            reader.unpack(manifest["check_rows"]),
            reader.unpack(manifest.get("encoder")) or ColumnEncoder(),
            links=tuple(map(tuple, manifest.get("links", ()))),
            own_predict=about["threshold_rule"] == "fixed" and not estimator.cutoff.exact,
        )
        n_labels = {len(model.schema.labels), len(model.thresholds.cutoffs), estimator.n_labels_}
        width = len(model.schema.feature_names) + model.encoder.n_text_columns
        is_linked = set(np.ravel(model.links)) <= set(range(estimator.n_labels_))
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


def final_split(data: Dataset, split_by: str | None = None) -> Split:
    """Nothing is held out, but a given test file stays unseen."""
    return Split(np.arange(data.n_train or data.n_rows), np.arange(0), blocks_of(data, split_by))


def _blended(data: Dataset, train: Integers, encoder: ColumnEncoder) -> Floats:
    """Random means of three training rows: like real rows, but on no tree's or vote's tie."""
    random = np.random.RandomState(0)
    shares = random.dirichlet(np.ones(3), N_CHECK_ROWS)
    drawn, places = np.unique(random.choice(train, shares.shape), return_inverse=True)
    X = encoder.transform(data.take(drawn))
    blends = [
        share @ X[rows] for share, rows in zip(shares, places.reshape(shares.shape), strict=True)
    ]
    return np.vstack(blends)
