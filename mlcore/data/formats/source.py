"""Files as bytes and as text, whatever they are packed in."""

import bz2
import codecs
import gzip
import io
import lzma
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import IO, Any, NamedTuple
from zipfile import ZIP_DEFLATED, ZIP_STORED, ZipFile, ZipInfo

import chardet
import numpy as np

from mlcore.data import limits
from mlcore.data.errors import DatasetError

# One name, or several to choose among.
Encoding = str | Sequence[str] | None

TABLE_ENDINGS = "arff|csv|tsv|xlsx"
# Files that end so are often something else, and so count only where there is no table.
OTHER_ENDINGS = "json|jsonl|ndjson|parquet|mat|npz|npy|svm|libsvm|txt"

_PACKERS: dict[bytes, Any] = {rb"\x1f\x8b": gzip, rb"BZh\d1AY": bz2, rb"\xfd7zXZ\0": lzma}
_UNICODE = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be")
# What spreadsheets save CSV in, around the world.
_CODE_PAGES = (
    *("cp1252", "cp1250", "cp1251", "cp1253", "cp1254", "cp1255", "cp1256"),
    *("cp932", "cp949", "gb18030", "big5hkscs"),
)
# A few accents fit several code pages about equally well, and this one is by far the commonest.
_HEAD_START = {"Windows-1252": 1.3}
# A quote mark that is still open after this many lines is likely a stray one.
_MOST_QUOTED_LINES = 1000


class Lines(NamedTuple):
    """A block of a file's lines in UTF-8, each with a line feed at its end."""

    numbers: range
    content: bytes

    def numbered(self) -> Iterator[tuple[int, str]]:
        return zip(self.numbers, map(bytes.decode, io.BytesIO(self.content)), strict=True)


class Sizes(NamedTuple):
    """Of a file once it is unpacked, up to just past the limit.

    ``n_filled`` is about how many lines are not empty rows, and ``n_ascii`` how many bytes at the
    start are known to be ASCII.
    """

    megabytes: float
    n_lines: int
    n_filled: int
    n_ascii: int


def _count(content: bytes, mark: str) -> int:
    """Several times as quick as ``bytes.count``, and other threads go on meanwhile."""
    return int(np.count_nonzero(np.frombuffer(content, np.uint8) == ord(mark)))


def stem(file_name: str) -> str:
    """A file's name without its format and compression endings."""
    endings = rf"(?i)(\.({TABLE_ENDINGS}|{OTHER_ENDINGS}|tab|xml|gz|bz2|xz|zip))+$"
    return re.sub(endings, "", file_name) or file_name


@contextmanager
def reading_as(
    kind: str,
    file: str,
    way_out: str = "It may be damaged, cut short or locked: save or download it again.",
) -> Iterator[None]:
    """Turns whatever a library raises for a bad file into a ``DatasetError``."""
    try:
        yield
    except DatasetError:
        raise
    except Exception as error:
        raise DatasetError(
            f"{file} cannot be read as {kind} ({str(error)[:100]}). {way_out}"
        ) from error


@dataclass(frozen=True)
class Source:
    """A file that can be read again and again. Its name is only ever shown, never opened.

    ``content`` is a path, the bytes, or the zip that has it as its ``member``.
    """

    name: str
    content: "Path | bytes | Source" = field(repr=False)
    encoding: Encoding = None
    member: ZipInfo | str = ""

    @classmethod
    def from_path(cls, path: Path, name: str | None = None) -> "Source":
        if not path.is_file():
            raise DatasetError(f"There is no file at {path}. Check the path.")
        return cls(name or path.name, path.absolute())

    @contextmanager
    def opener(self) -> Iterator[IO[bytes]]:
        """The bytes as they are stored."""
        content = self.content
        if isinstance(content, Source):
            with content.open() as packed, ZipFile(packed) as archive:
                yield archive.open(self.member)
        else:
            with content.open("rb") if isinstance(content, Path) else io.BytesIO(content) as stream:
                yield stream

    @contextmanager
    def open(self) -> Iterator[IO[bytes]]:
        """The bytes, with gzip, bzip2 or xz undone."""
        with reading_as("it is", self.name), self.opener() as stream:
            start = stream.read(8)
            stream.seek(0)
            packers = [packer for magic, packer in _PACKERS.items() if re.match(magic, start)]
            yield packers[0].open(stream) if packers else stream

    def head(self, size: int) -> bytes:
        """The first bytes, or with -1 all."""
        with self.open() as stream:
            return stream.read(size)

    @cached_property
    def sizes(self) -> Sizes:
        size, n_lines, n_filled, n_ascii = 0, 0, 0, 0
        with self.open() as stream:
            while size <= limits.UNPACKED.most * limits.MEGABYTE and (block := stream.read(2**20)):
                n_ascii += len(block) if n_ascii == size and block.isascii() else 0
                n_feeds = _count(block, "\n")
                size, n_lines = size + len(block), n_lines + n_feeds
                # A spreadsheet may save a million empty rows below its table.
                n_filled += n_feeds if block.lstrip(b",;\t\r\n") else 0
        return Sizes(size / limits.MEGABYTE, n_lines, n_filled, n_ascii)

    def check_size(self, limit: limits.Limit) -> None:
        limit.check(self.sizes.megabytes, self.name)

    @property
    def stamp(self) -> object:
        """Changes when the file does."""
        if isinstance(self.content, Path) and self.content.is_file():
            return self.content.stat().st_size, self.content.stat().st_mtime_ns
        return self.content.stamp if isinstance(self.content, Source) else None

    @cached_property
    def text_encoding(self) -> str:
        """The encoding that was named, or else the one that the bytes suggest."""
        if isinstance(self.encoding, str):
            return codecs.lookup(self.encoding).name
        with self.open() as stream:
            # Plain ASCII says nothing about the encoding.
            stream.seek(self.sizes.n_ascii)
            blocks = iter(lambda: stream.read(2**16) + stream.readline(2**16), b"")
            sample = next((block for block in blocks if not block.isascii()), self.head(2**10))
        choices = (*_UNICODE, *(self.encoding or _CODE_PAGES))
        guesses = chardet.detect_all(sample, ignore_threshold=True, include_encodings=choices)
        best = max(guesses, key=lambda g: g["confidence"] * _HEAD_START.get(str(g["encoding"]), 1))
        return codecs.lookup(best["encoding"] or "utf-8").name.replace("ascii", "utf-8")

    @contextmanager
    def _text(self) -> Iterator[IO[str]]:
        with self.open() as stream:
            try:
                yield io.TextIOWrapper(stream, self.text_encoding)
            except UnicodeError:
                raise DatasetError(
                    f"{self.name} is not {self.text_encoding} text. If it is a table in text, name "
                    "its encoding; if not, save it as CSV or xlsx."
                ) from None

    def start(self, size: int) -> str:
        """The first characters, or with -1 all, whatever the length of the lines."""
        with self._text() as text:
            return text.read(size).lstrip("\ufeff")

    def lines(self, start: int = 1) -> Iterator[tuple[int, str]]:
        """Each line with its number, from that of ``start`` on."""
        for block in self.blocks(2**14, start):
            yield from block.numbered()

    def blocks(self, size: int, start: int = 1, quote: str = "") -> Iterator[Lines]:
        """The lines from ``start`` on, about ``size`` characters at a time.

        A block goes on until its ``quote`` marks pair up, if that is soon.
        """
        with self._text() as text:
            lines = iter(lambda: text.readline(limits.LINE_LENGTH.most + 1), "")
            next(islice(lines, start - 1, start - 1), None)
            while run := text.read(size):
                pieces = [self._plain(run + next(lines, ""))]
                n_quotes = _count(pieces[0], quote) if quote else 0
                for _ in range(_MOST_QUOTED_LINES):
                    line = next(lines, "") if n_quotes % 2 else ""
                    if not line:
                        break
                    pieces.append(self._plain(line))
                    n_quotes += line.count(quote)
                content = b"".join(pieces)
                numbers = range(start, start + _count(content, "\n"))
                yield Lines(numbers, content)
                start = numbers.stop

    def _plain(self, lines: str) -> bytes:
        """In UTF-8, with a last line feed and without byte order marks."""
        limits.LINE_LENGTH.check(len(lines) - lines.rfind("\n", 0, -1) - 1, self.name)
        if "\0" in lines:
            raise DatasetError(
                f"{self.name} holds a zero byte, which text does not. Take it out, or name "
                "the file's encoding. If it is no text, save its table as CSV or xlsx."
            )
        content = lines.replace("\ufeff", "").encode(errors="replace")
        return content if content.endswith(b"\n") else content + b"\n"

    @cached_property
    def members(self) -> "dict[str, Source]":
        """The files in a zip, an xlsx or an npz file, by their paths. Any other file has none."""
        if not self.head(4).startswith((b"PK\3\4", b"PK\5\6")):
            return {}
        # Inside a gzip, the search for a zip's index unpacks everything.
        self.check_size(limits.UNPACKED)
        with self.open() as stream, ZipFile(stream) as archive:
            files = [file for file in archive.infolist() if not file.filename.endswith("/")]
        # zipfile enforces the declared sizes, but only these methods have a bound on memory.
        limits.UNPACKED.check(sum(file.file_size for file in files) / limits.MEGABYTE, self.name)
        if any(file.compress_type not in (ZIP_STORED, ZIP_DEFLATED) for file in files):
            raise DatasetError(f"{self.name} uses an unusual zip method. Pack it as a plain zip.")
        return {
            file.filename: replace(
                self, name=re.split(r"[/\\]", file.filename)[-1], content=self, member=file
            )
            for file in files
        }
