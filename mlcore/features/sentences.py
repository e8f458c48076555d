"""What a text means, as a vector from a small pretrained model that runs on this machine."""

import hashlib
import io
import os
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

import numpy as np
from cachetools import LRUCache
from numpy.typing import NDArray
from tqdm import tqdm

from mlcore.arrays import Floats
from mlcore.files import write_file
from mlcore.parallel import parallel_map
from mlcore.savable import saved_as

_DEFAULT_MODEL = "Xenova/all-MiniLM-L6-v2"
# Where exported models keep their network, the smallest first.
NETWORK_FILES = ("onnx/model_quantized.onnx", "onnx/model.onnx", "model.onnx")
MOST_TOKENS = 128
_TEXTS_PER_STEP = 100

# Told what is being done, and the share of it that is finished.
Report = Callable[[str, float], None]

# By a hash of the model and the text. No text is kept.
_vectors: LRUCache[bytes, Floats] = LRUCache(400_000_000, lambda vector: vector.nbytes)
_vectors_lock = threading.Lock()
# Models that learn here. One that only predicts sees each text once, and remembers none.
_learning: set[str] = set()


def no_report(doing: str, share: float) -> None:
    """For work that nobody watches."""


class NoSentenceModel(ValueError):
    """The model could not be had. The message gives the cause and the way out."""


@saved_as("sentence-model")
@dataclass(frozen=True, eq=False)
class SentenceModel:
    """It holds the bytes of its two files, so a saved model needs no download."""

    name: str
    digest: str
    network: NDArray[np.uint8]
    tokenizer: NDArray[np.uint8]

    def encode(self, texts: Sequence[str]) -> Floats:
        """Texts x dimensions: vectors of length 1, and zeros for a blank text."""
        found: list[Floats] = []
        for start in range(0, len(texts), _TEXTS_PER_STEP):
            found += self._encode_some(texts[start : start + _TEXTS_PER_STEP])
        return np.array(found)

    def prepare(self, texts: Iterable[str], folder: Path | None = None) -> Iterator[float]:
        """Encode ahead of the fits, and yield the share that is done.

        With ``folder``, the one of the texts' upload, the vectors are kept there between runs.
        """
        _learning.add(self.digest)
        distinct = list(dict.fromkeys(texts))
        keys = [self._key(text) for text in distinct]
        path = folder / f"vectors-{self.digest[:16]}.npz" if folder else None
        kept = _read_vectors(path) if path else {}
        with _vectors_lock:
            _vectors.update(kept)
        parts = []
        for start in range(0, len(distinct), _TEXTS_PER_STEP):
            yield start / len(distinct)
            parts.append(self.encode(distinct[start : start + _TEXTS_PER_STEP]))
        if path and path.parent.is_dir() and not kept.keys() >= set(keys):
            content = io.BytesIO()
            np.savez(content, keys=np.array(keys), vectors=np.vstack(parts))
            write_file(path, content.getvalue())

    def _encode_some(self, texts: Sequence[str]) -> list[Floats]:
        keys = [self._key(text) for text in texts]
        # Folds that run side by side want the same texts, so they take turns.
        with _vectors_lock:
            found = {key: _vectors[key] for key in keys if key in _vectors}
            new = {key: text for key, text in zip(keys, texts, strict=True) if key not in found}
            if new:
                found.update(zip(new, parallel_map(_encoder(self), new.values(), -1), strict=True))
            if self.digest in _learning:
                _vectors.update(found)
        return [found[key] for key in keys]

    def _key(self, text: str) -> bytes:
        return hashlib.sha256((self.digest + text).encode(errors="replace")).hexdigest().encode()


def usual_model() -> str:
    """The name of the model to use if none is given."""
    return os.environ.get("MLCORE_SENTENCE_MODEL") or _DEFAULT_MODEL


def sentence_model(name: str | None = None, report: Report | None = None) -> SentenceModel:
    """The model in the folder ``name``, or the one of that name on Hugging Face.

    That is downloaded once. Without ``report``, a terminal shows the download's progress.
    """
    name = name or usual_model()
    network, tokenizer = _find(name, NETWORK_FILES, report), _find(name, ["tokenizer.json"])
    return _read_model(name, network, tokenizer, network.stat().st_mtime_ns)


def folder_stamp(name: str) -> list[int]:
    """Changes when another network is put in the folder ``name``, so it can key stored results."""
    paths = [Path(name).expanduser() / file for file in NETWORK_FILES]
    return [path.stat().st_mtime_ns for path in paths if path.is_file()]


def forget_vectors() -> None:
    """Drop every vector from memory, as when an upload is deleted."""
    with _vectors_lock:
        _vectors.clear()


def _find(name: str, files: Sequence[str], report: Report | None = None) -> Path:
    """The first of ``files`` that the model has. The network is asked only if none is here."""
    import huggingface_hub as hub

    folder = Path(name).expanduser()
    try:
        for file in files:
            kept = folder / file if folder.is_dir() else hub.try_to_load_from_cache(name, file)
            if isinstance(kept, str | Path) and Path(kept).is_file():
                return Path(kept)
        for file in files:
            # This asks once. With no network, the download itself would keep trying for minutes.
            if not folder.is_dir() and hub.file_exists(name, file):
                return Path(hub.hf_hub_download(name, file, tqdm_class=report and _bar(report)))
    # The client's errors have no common base: they come from its checks, HTTP and the disk.
    except Exception as error:
        raise NoSentenceModel(
            f"The sentence model {name} is no folder here, and could not be downloaded from "
            "Hugging Face. Check the name and the network, or give a folder that holds the model."
        ) from error
    raise NoSentenceModel(
        f"{name} has no {files[-1]}. Check the name, and give a model that is exported to ONNX."
    )


def _bar(report: Report) -> Any:
    """A progress bar's class that tells ``report``, in place of the client's own."""

    class Bar(tqdm):
        def __init__(self, **options: Any) -> None:
            super().__init__(total=options.get("total"), file=io.StringIO())

        def update(self, n: Any = 1) -> None:
            super().update(n)
            report("Downloading the sentence model", self.n / (self.total or np.inf))

    return Bar


@lru_cache(maxsize=2)
def _read_model(name: str, network: Path, tokenizer: Path, changed: int) -> SentenceModel:
    """``changed`` only tells the cache when to read again."""
    contents = [network.read_bytes(), tokenizer.read_bytes()]
    digest = hashlib.sha256(b"".join(contents)).hexdigest()
    model = SentenceModel(name, digest, *(np.frombuffer(own, np.uint8) for own in contents))
    try:
        _encoder(model)("A first text.")
    # onnxruntime and tokenizers raise plain exceptions.
    except Exception as error:
        raise NoSentenceModel(
            f"{name} does not run as a sentence model. Give one with a tokenizer.json, and an "
            "ONNX network that turns tokens into vectors."
        ) from error
    _learning.add(digest)
    return model


@lru_cache(maxsize=2)
def _encoder(model: SentenceModel) -> Callable[[str], Floats]:
    """One text at a time: in a batch, a quantised network's rounding depends on the other texts."""
    # Without this, onnxruntime reports its use to its makers.
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    import onnxruntime
    from tokenizers import Tokenizer, Truncation

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(
        model.network.tobytes(), options, providers=["CPUExecutionProvider"]
    )
    wanted = [given.name for given in session.get_inputs()]
    tokenizer = Tokenizer.from_str(model.tokenizer.tobytes().decode()).compile()
    truncation = Truncation(max_length=MOST_TOKENS)

    def encode(text: str) -> Floats:
        tokens = tokenizer.encode(text, padding=None, truncation=truncation).ids
        ids = np.array([tokens or [0]], dtype=np.int64)
        inputs = {
            "input_ids": ids,
            "attention_mask": np.ones_like(ids),
            "token_type_ids": np.zeros_like(ids),
        }
        output = session.run(None, {name: inputs[name] for name in wanted})[0]
        vector = output.reshape(-1, output.shape[-1]).mean(axis=0)
        return vector / np.linalg.norm(vector) if text.strip() else np.zeros_like(vector)

    return encode


def _read_vectors(path: Path) -> dict[bytes, Floats]:
    """Nothing if the file is missing or damaged: the texts are then encoded again."""
    try:
        with np.load(path) as stored:
            return dict(zip(stored["keys"].tolist(), stored["vectors"], strict=True))
    except (OSError, ValueError, KeyError, EOFError, BadZipFile):
        return {}
