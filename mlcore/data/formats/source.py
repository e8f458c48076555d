"""Files as bytes and as lines of text, whatever they are packed in."""

import bz2
import gzip
import io
import lzma
import re
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import IO, Any

import charset_normalizer

from mlcore.data import limits
from mlcore.data.errors import DatasetError, quoted

_DECOMPRESSORS: dict[bytes, Callable[[IO[bytes]], Any]] = {
    b"\x1f\x8b": gzip.open,
    **{b"BZh%d1AY" % level: bz2.open for level in range(1, 10)},
    b"\xfd7zXZ\x00": lzma.open,
}
# zipfile raises RuntimeError for a password, and lzma MemoryError for a huge dictionary.
_DAMAGE = (OSError, EOFError, zlib.error, lzma.LZMAError, zipfile.BadZipFile, RuntimeError)
_ENCODINGS = ["utf_8", "utf_16", "cp1252", "gb18030"]
_ENCODING_SAMPLE = 32 * limits.MEGABYTE
_BLOCK_CHARACTERS = 2**16
_SUFFIXES = re.compile(
    r"(\.(arff|csv|tsv|tab|txt|xlsx|xml|jsonl?|ndjson|parquet|mat|np[yz]|(lib)?svm|gz|bz2|xz|zip))+$",
    re.IGNORECASE,
)


def stem(file_name: str) -> str:
    """A file's name without its format and compression endings."""
    return _SUFFIXES.sub("", file_name) or file_name


@dataclass(frozen=True)
class Source:
    """A file that can be read again and again. Its name is only ever shown, never opened."""

    name: str
    opener: Callable[[], AbstractContextManager[IO[bytes]]]
    encoding: str | None = None

    @classmethod
    def from_path(cls, path: Path, name: str | None = None) -> "Source":
        if not path.is_file():
            raise DatasetError(f"There is no file at {path}. Check the path.")
        return cls(name or path.name, lambda: path.open("rb"))

    @classmethod
    def from_bytes(cls, name: str, content: bytes) -> "Source":
        return cls(name, lambda: io.BytesIO(content))

    @contextmanager
    def open(self) -> Iterator[IO[bytes]]:
        """The bytes, with gzip, bzip2 or xz undone."""
        try:
            with self.opener() as stream:
                start = stream.read(8)
                stream.seek(0)
                unpack = next((f for m, f in _DECOMPRESSORS.items() if start.startswith(m)), None)
                yield unpack(stream) if unpack else stream
        except DatasetError:
            raise
        except (*_DAMAGE, ValueError, MemoryError) as error:
            raise DatasetError(
                f"{self.name} cannot be read ({error}). It may be damaged, cut short or locked: "
                "save or download it again."
            ) from error

    def head(self, size: int) -> bytes:
        with self.open() as stream:
            return stream.read(size)

    def megabytes(self) -> float:
        """The unpacked size. Counting stops just past the limit, and keeps nothing."""
        size = 0.0
        with self.open() as stream:
            while size <= limits.UNPACKED.most and (block := stream.read(limits.MEGABYTE)):
                size += len(block) / limits.MEGABYTE
        return size

    @cached_property
    def text_encoding(self) -> str:
        """The encoding that was named, or else the one that the bytes suggest."""
        if self.encoding:
            try:
                "".encode(self.encoding)
            except (LookupError, ValueError):
                raise DatasetError(
                    f"{quoted(self.encoding)} is not a text encoding. Try utf-8, cp1250, cp1251 "
                    "or shift_jis."
                ) from None
            return self.encoding
        sample = self.head(_ENCODING_SAMPLE)
        if len(sample) == _ENCODING_SAMPLE:
            sample = sample.rpartition(b"\n")[0]
        # Valid UTF-8 must stay in the running and win: ranked by looks, "xéé" loses to Chinese.
        matches = charset_normalizer.from_bytes(sample, cp_isolation=_ENCODINGS, threshold=99)
        match = min(matches, key=lambda match: match.encoding != "utf_8", default=None)
        if match is None:
            raise DatasetError(
                f"{self.name} is not text in a usual encoding. If it is a table in text, name its "
                "encoding; if not, save it as CSV, xlsx or Parquet."
            )
        return match.encoding

    def lines(self) -> Iterator[str]:
        """Each line, ending in a plain line feed, without any byte order mark."""
        with self.open() as stream, io.TextIOWrapper(stream, self.text_encoding) as text:
            n_lines = 0
            try:
                # Block by block, as checking each line would take longer than reading it.
                while block := text.read(_BLOCK_CHARACTERS):
                    block += text.readline(limits.LINE_LENGTH.most + 1)
                    *ended, last = block.split("\n")
                    if "\0" in block:
                        number = n_lines + block.count("\n", 0, block.index("\0")) + 1
                        raise DatasetError(
                            f"{self.name}, line {number}: a zero byte shows that this is not "
                            f"{self.text_encoding} text. Save it as UTF-8, or name its encoding."
                        )
                    limits.LINES.check(n_lines := n_lines + len(ended) + bool(last), self.name)
                    limits.LINE_LENGTH.check(max(map(len, [*ended[-1:], last])), self.name)
                    yield from [line.lstrip("\ufeff") + "\n" for line in ended]
                    if last:
                        yield last.lstrip("\ufeff")
            except UnicodeError:
                raise self._not_text() from None

    def text(self, size: int = -1) -> str:
        """The text, or its first characters, whatever the length of its lines."""
        with self.open() as stream, io.TextIOWrapper(stream, self.text_encoding) as text:
            try:
                return text.read(size).lstrip("\ufeff")
            except UnicodeError:
                raise self._not_text() from None

    def _not_text(self) -> DatasetError:
        return DatasetError(
            f"{self.name} is not {self.text_encoding} text. Save it as UTF-8, or name its encoding."
        )

    def is_numpy_zip(self) -> bool:
        names = [member.filename for member in self.members()] if self.is_zip() else []
        is_named = self.name.lower().endswith(".zip")
        return bool(names) and not is_named and all(name.endswith(".npy") for name in names)

    def is_zip(self) -> bool:
        """True for an xlsx workbook too."""
        return self.head(4) in (b"PK\x03\x04", b"PK\x05\x06")

    def members(self) -> list[zipfile.ZipInfo]:
        """The files of a zip, once their declared sizes, which zipfile enforces, have passed."""
        with self.open() as stream, zipfile.ZipFile(stream) as archive:
            members = [member for member in archive.infolist() if not member.filename.endswith("/")]
        limits.UNPACKED.check(sum(m.file_size for m in members) / limits.MEGABYTE, self.name)
        # zipfile unpacks the other methods without a bound on memory.
        if any(m.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) for m in members):
            raise DatasetError(f"{self.name} uses an unusual zip method. Pack it as a plain zip.")
        return members

    def member(self, member: zipfile.ZipInfo) -> "Source":
        """One file of a zip, read in place."""

        @contextmanager
        def opener() -> Iterator[IO[bytes]]:
            with self.open() as stream, zipfile.ZipFile(stream) as z, z.open(member) as inner:
                yield inner

        return replace(self, name=re.split(r"[/\\]", member.filename)[-1], opener=opener)
