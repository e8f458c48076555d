"""Taking the model away: as a file, or as a script that fits it again."""

import io
import re
from functools import partial
from zipfile import ZIP_DEFLATED, ZipFile

import streamlit as st

from mlcore.data.formats.source import Source
from mlcore.engine.units import Trial
from mlcore.models.script import Reading, rebuild_script
from mlcore.models.trained import SUFFIX
from mlcore.ui.predict.model import final_model, final_rows, final_trial
from mlcore.ui.shell import elements, page, sources, state


def show_saving(trial: Trial) -> None:
    page.answer(
        "As a file that labels new rows, or as a script that fits it again.", final_rows(trial)
    )
    name = re.sub(r"\W+", "-", f"{trial.data.name}-{trial.method.name}").strip("-")
    files, reading = _training_files(trial)
    script = rebuild_script(final_trial(trial), reading)
    training = re.sub(r"[^\w.-]+", "-", files[0].name).lstrip(".-") + ".zip" * (len(files) > 1)
    with st.container(border=True):
        st.markdown("**The fitted model** reads raw rows, as they were in the training file.")
        if model := final_model(trial):
            elements.download("Model", model.to_bytes, name + SUFFIX, type="primary")
        st.code(f"mlcore predict {name}{SUFFIX} new.csv", None, wrap_lines=True)
    with st.container(border=True):
        st.markdown("**The script** fits it again from the training file, to the same predictions.")
        with st.container(horizontal=True):
            elements.download("Script", lambda: script, f"{name}.py")
            elements.download("Training file", partial(_content, files), training)
        st.code(f"python {name}.py {training} new.csv out.csv", None, wrap_lines=True)
    if fold := page.details("Read the script"):
        fold.code(script)


def _training_files(trial: Trial) -> tuple[list[Source], Reading]:
    """The training file, and any others that its labels cannot be read without."""
    name, size = state.current_source(), state.current_sample()
    n_rows = sources.load(name).n_rows
    bundle, options = sources.files(name)
    others = [
        bundle.label_file,
        bundle.label_names,
        bundle.label_list if trial.data.hierarchy else None,
    ]
    files = [bundle.data, *filter(None, others)]
    return files, Reading(options, (n_rows, size) if 0 < size < n_rows else None, len(files) > 1)


def _content(files: list[Source]) -> bytes:
    if len(files) == 1:
        with files[0].opener() as stream:
            return stream.read()
    packed = io.BytesIO()
    with ZipFile(packed, "w", ZIP_DEFLATED) as archive:
        for file in files:
            archive.writestr(file.name, _content([file]))
    return packed.getvalue()
