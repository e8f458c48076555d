"""Taking the model away: as a file, or as a script that fits it again."""

import re
from functools import partial

import streamlit as st

from mlcore.data.assembly import joined_file
from mlcore.data.formats.source import Source
from mlcore.data.sources.library import listed_sets
from mlcore.data.sources.uploads import UploadStore
from mlcore.engine.units import Trial
from mlcore.models.script import Reading, rebuild_script
from mlcore.models.trained import SUFFIX
from mlcore.ui.predict.final import final_model
from mlcore.ui.shell import elements, sources, state
from mlcore.ui.shell.server import visitor


def show_saving(trial: Trial) -> None:
    name = re.sub(r"\W+", "-", f"{trial.data.name}-{trial.method.name}").strip("-")
    source, reading = _training_file()
    script = rebuild_script(trial, reading)
    training = re.sub(r"[^\w.-]+", "-", source.name).lstrip(".-")
    saved, rebuilt = st.columns(2, border=True)
    with saved:
        st.markdown("**The fitted model**, with its input encoding and thresholds.")
        if model := final_model(trial):
            elements.download("Model", model.to_bytes, name + SUFFIX, type="primary")
        st.code(f"mlcore predict {name}{SUFFIX} new.csv", None, wrap_lines=True)
    with rebuilt:
        st.markdown("**A script** that fits it again, to the same predictions.")
        st.caption("It needs the training file, and Multi-Label Lab installed. Its text is below.")
        with st.container(horizontal=True):
            elements.download("Script", lambda: script, f"{name}.py")
            elements.download("Training file", partial(_content, source), training)
        st.code(f"python {name}.py {training} new.csv out.csv", None, wrap_lines=True)
    st.code(script, height=min(40 + 22 * script.count("\n"), 700))


def _training_file() -> tuple[Source, Reading]:
    name, size = state.current_source(), state.current_sample()
    n_rows = sources.load(name).n_rows
    sample = (n_rows, size) if 0 < size < n_rows else None
    if not name.startswith(sources.UPLOAD):
        path = next(listed.path for listed in listed_sets() if listed.name == name)
        return Source.from_path(path), Reading(sample=sample)
    upload = UploadStore().get(visitor(), name.removeprefix(sources.UPLOAD))
    bundle = UploadStore().bundle(visitor(), upload)
    apart = joined_file(bundle, upload.choices)
    return bundle.data, Reading(upload.choices, sample, apart.name if apart else None)


def _content(source: Source) -> bytes:
    with source.opener() as stream:
        return stream.read()
