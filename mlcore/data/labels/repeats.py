"""Lines that repeat an id or a text are one row, whether they add a tag, a rater or a verdict."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from mlcore.arrays import Integers
from mlcore.data.columns.cells import as_text
from mlcore.data.columns.guessing import is_named
from mlcore.data.columns.schema import Schema
from mlcore.data.errors import Caution
from mlcore.data.formats.sheet import Mask, Sheet
from mlcore.data.labels import answers
from mlcore.wording import applying, listing, quoted

_VERDICTS = {"accept": "yes", "reject": "no", "ignore": "unknown"}
# With at least these shares of repeats, a text is hardly repeated by chance.
_SOME, _MANY = 0.1, 0.4


def joined_lines(
    sheet: Sheet, schema: Schema, Y: answers.Answers, is_blank: Mask, roles: Mapping[str, str]
) -> tuple[Integers, bool] | None:
    """Each line's first line, and whether a row's labels come from several; None if none repeats.

    ``Y`` has the answers of each line, which become those of its row.
    """
    is_strict = "repeats" in schema.skip_rules
    has_one_tag = schema.form == "tags" and answers.has_one_each(Y)
    used = [n for n in sheet.frame if n not in schema.label_columns and roles.get(n) != "ignore"]
    rater = next((name for name in used if not is_strict and is_named(name, "voter")), "")
    verdict = next((n for n in used if not is_strict and has_one_tag and _is_verdict(sheet, n)), "")
    if sheet.block or not (has_one_tag or rater or is_blank.any()):
        return None
    others = [n for n in used if n not in (verdict, "(index)") and n not in sheet.aside]
    ids = [n for n in others if roles.get(n) == "id" or (n not in roles and is_named(n, "item"))]
    ids = [name for name in ids if name != rater]
    texts = [name for name in others if _is_text(sheet.frame[name])]
    for key in (ids[:3] or texts[:3]) if is_strict else ids[:3] + texts[:3]:
        first = _first_lines(sheet.texts(key))
        again = np.flatnonzero(first != np.arange(sheet.n_rows))
        if not len(again):
            continue
        differing = [n for n in others if n != rater and _differs(sheet.frame[n], first, again)]
        is_common = len(again) >= _MANY * sheet.n_rows
        # Beside a verdict, all but the text may be about the tag, as a model's score is.
        are_alike = len(differing) < len(others) / 2 or (verdict and key in texts[:1])
        is_one_item = are_alike and not set(differing) & set(texts[:1])
        has_raters = rater and _differs(sheet.frame[rater], first, again)
        if is_one_item and (verdict or has_raters) and (key in ids or not ids or is_common):
            return _join(sheet, Y, first, key, rater, verdict, differing), True
        # A product's variants have no labels, and no title either.
        is_untitled = any((sheet.texts(name).iloc[again] == "").all() for name in differing)
        if not is_strict and key in ids and is_blank[again].all() and is_untitled:
            return _join(sheet, Y, first, key), False
        is_rare = is_strict and key not in ids and len(again) < _SOME * sheet.n_rows
        if not has_one_tag or is_rare or (Y[again] == Y[first[again]]).all():
            continue
        if not differing and not has_raters:
            return _join(sheet, Y, first, key), True
        may_be_verdict = not is_strict and is_common and len(differing) == 1
        if may_be_verdict and answers.is_yes_no(sheet, differing[0]):
            return _join(sheet, Y, first, key, verdict=differing[0]), True
        if is_one_item:
            sheet.notes.append(
                Caution(
                    f"{quoted(key)} repeats with another tag, but its rows differ in "
                    f"{listing(differing)}. If they are one row for each label, ignore these "
                    "columns."
                )
            )
    return (
        (_join(sheet, Y, np.arange(sheet.n_rows), "", verdict=verdict), True) if verdict else None
    )


def _join(
    sheet: Sheet,
    Y: answers.Answers,
    first: Integers,
    key: str,
    rater: str = "",
    verdict: str = "",
    differing: Sequence[str] = (),
) -> Integers:
    """Give each line the answers of its row, and return ``first``.

    More than half the raters must agree. The columns that describe a line are set aside.
    """
    if verdict:
        as_label = Schema((), (), label_values=tuple(_VERDICTS.items()))
        verdicts, _ = answers.read_answers(sheet, as_label, [verdict])
        Y[:] = np.where(Y == answers.YES, verdicts, np.int8(answers.UNKNOWN))
    lines = np.flatnonzero(np.bincount(first)[first] > 1)
    voters = sheet.texts(rater).to_numpy()[lines] if rater else np.zeros(len(lines))
    votes = pd.DataFrame(Y[lines]).groupby([first[lines], voters]).max()
    n_yes, n_no = ((votes == own).groupby(level=0).sum() for own in (answers.YES, answers.NO))
    agreed = (n_yes > n_no).astype(np.int8).mask(n_yes + n_no == 0, answers.UNKNOWN)
    Y[lines] = agreed.loc[first[lines]].to_numpy()
    remarks = {
        f"{sheet.file} repeats {quoted(key)}, so its {sheet.n_rows:,} lines became "
        f"{len(np.unique(first)):,} rows.": len(lines),
        f"{quoted(verdict)} says yes or no to the tag on its line.": verdict,
        f"A label counts if more than half of {quoted(rater)} gave it.": rater,
    }
    sheet.notes.append(" ".join(applying(remarks)))
    of_lines = filter(None, (rater, verdict, *differing))
    sheet.aside |= dict.fromkeys(of_lines, "It describes one line of a row's labels.")
    return first


def _is_verdict(sheet: Sheet, name: str) -> bool:
    is_called_so = name.lower() in ("answer", "verdict")
    return is_called_so and sheet.texts(name).str.lower().isin(list(_VERDICTS)).all()


def _is_text(cells: pd.Series) -> bool:
    """Whether most of the first different cells have three words or more."""
    sample = set(as_text(cells.iloc[:1000])) - {""} if cells.dtype.kind == "O" else set()
    return sum(len(text.split()) >= 3 for text in sample) > len(sample) / 2


def _first_lines(keys: pd.Series) -> Integers:
    """For each line, the first that has its key. A line without one stands alone."""
    codes, _ = pd.factorize(keys)
    first = np.unique(codes, return_index=True)[1][codes]
    return np.where(keys.isin(["", "?"]), np.arange(len(keys)), first)


def _differs(cells: pd.Series, first: Integers, again: Integers) -> bool:
    later, earlier = (as_text(cells.iloc[lines]).array for lines in (again, first[again]))
    return bool((later != earlier).any())
