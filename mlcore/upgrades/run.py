"""A run folder's record. The first folders had none, and version 1 listed only three files."""

import codecs
import re
from collections.abc import Callable
from typing import Any

VERSION = 2

_NAMES_RECORD = b"checksums are in record.json"
_WRITE_UP = ("methods.txt", "methods.tex", "references.bib")
_EXHIBITS = [f"tables/{{}}.{suffix}" for suffix in ("csv", "md", "tex")]
_EXHIBITS += [f"figures/{{}}.{suffix}" for suffix in ("svg", "pdf", "csv")]
_EXTRA_HEADERS = (b"dataset,method,fit seconds,", b"dataset,method,split,row")

# A file's content by its path in the folder; empty if it is not there.
Read = Callable[[str], bytes]


def first_record(read: Read) -> dict[str, Any] | None:
    """For a folder from before there were records. None if this one has lost its record."""
    experiment = read("experiment.toml")
    if _NAMES_RECORD in experiment:
        return None
    origin = ["This run kept no notes."]
    if b"given_test = true" not in experiment:
        origin.append("Any set's own test file is pooled with its training rows.")
    sha256 = dict.fromkeys(["experiment.toml", "results.csv", "datasets.csv"])
    return {"version": 1, "notes": {"origin": origin}, "sha256": sha256}


def upgraded_record(record: dict[str, Any], read: Read) -> dict[str, Any]:
    """With every file that the run wrote. The checksum of one that it did not list is None."""
    if record["version"] >= VERSION:
        return record
    experiment, report, copies = (
        read(name).decode(errors="replace")
        for name in ("experiment.toml", "report.html", "data/copies.toml")
    )
    slugs = re.findall(r'<figure data-slug="([\w-]+)">', report)
    written = [place.format(slug) for slug in slugs for place in _EXHIBITS]
    if slugs:
        written.append("report.html")
    if read("methods.txt"):
        written += _WRITE_UP
    written += re.findall(r'^"([\w/]+\.py)" = "sha256', experiment, re.MULTILINE)
    written += re.findall(r'path = "(data/\d+[\w-]*\.zip)"', experiment)
    if copies:
        zips = re.findall(r'path = "([\w-]+\.zip)"', copies)
        written += [f"data/{name}" for name in ("copies.toml", *zips)]
    numbers = range(1, len(read("datasets.csv").splitlines()))
    for name in ("times.csv", *(f"scores-{number}.csv" for number in numbers)):
        if read(name).removeprefix(codecs.BOM_UTF8).startswith(_EXTRA_HEADERS):
            written.append(name)
    return record | {"version": VERSION, "sha256": dict.fromkeys(written) | record["sha256"]}
