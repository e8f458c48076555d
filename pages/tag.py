"""Finish a partly tagged sheet: check its rows, count its labels, and take it back."""

from mlcore.ui.shell import page
from mlcore.ui.tag.check import show_check
from mlcore.ui.tag.counts import show_counts
from mlcore.ui.tag.download import show_download

page.show_views(
    {
        "check": ("Check", "Which tags do my rows have?", show_check),
        "counts": ("Counts", "How often does each label occur?", show_counts),
        "download": ("Download", "Which tags can I trust?", show_download),
    }
)
