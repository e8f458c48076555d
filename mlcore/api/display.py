"""How a result shows itself: as a short table, in a terminal or a notebook."""

from abc import ABC, abstractmethod
from html import escape

import pandas as pd

MAX_ROWS, MAX_NOTES = 24, 4


class Shown(ABC):
    notes: list[str]

    @abstractmethod
    def _shown(self) -> tuple[str, pd.DataFrame]:
        """A caption and a table."""

    def _last_lines(self) -> list[str]:
        more = len(self.notes) - MAX_NOTES
        return [*self.notes[:MAX_NOTES], f"{more} more in .notes"] if more > 0 else self.notes

    def __repr__(self) -> str:
        caption, table = self._shown()
        text = table.to_string(max_rows=MAX_ROWS, max_cols=8, float_format="{:.3f}".format)
        return "\n".join([caption, text, *self._last_lines()])

    def _repr_html_(self) -> str:
        caption, table = self._shown()
        html = table.to_html(max_rows=MAX_ROWS, max_cols=12, float_format="{:.3f}".format)
        notes = "".join(f"<p><small>{escape(line)}</small></p>" for line in self._last_lines())
        return f"<p>{escape(caption)}</p>{html}{notes}"
