"""The whole page while an upload waits for its owner's word."""

from dataclasses import replace

import streamlit as st

from mlcore.data.sources.uploads import Upload, UploadStore
from mlcore.ui.data import choices, first_rows, previews, uploading
from mlcore.ui.data.uploading import ATTEMPT, Attempt
from mlcore.ui.shell import page, sources
from mlcore.ui.shell.elements import literal
from mlcore.ui.shell.server import visitor
from mlcore.wording import listing, quoted


def ask() -> bool:
    """False if there is nothing to ask."""
    waiting, attempt = uploading.waiting_uploads(), st.session_state.get(ATTEMPT)
    if len(waiting) > 1 and waiting[-2].files:
        _ask_for_place(*waiting[-2:])
    elif attempt and attempt.answers and _is_there(attempt.upload, waiting):
        _ask_which_way(attempt)
    elif attempt and attempt.upload in waiting:
        _ask_for_labels(attempt)
    elif waiting:
        # After a reload, the question must be found again.
        uploading.read_again(waiting[-1], waiting[-1].choices)
    else:
        return False
    page.next_page(None)
    return True


def _is_there(upload: Upload, waiting: list[Upload]) -> bool:
    return upload in waiting or sources.UPLOAD + upload.id in sources.choices()


def _ask_for_labels(attempt: Attempt) -> None:
    upload, refusal = attempt.upload, attempt.message
    if refusal:
        page.question(f"What stops {upload.name} from loading?")
        page.answer(
            "Upload the mended file, or say how it is to be read.",
            "Files that came with it are kept.",
        )
        st.error(literal(refusal))
        _offer_files(upload, is_main=True)
    else:
        page.question(f"Which columns of {upload.name} are the labels?")
        page.answer(
            "Choose one column of tags, or a yes/no column for each label.",
            "If the labels are in a file of their own, or in an XML list, upload that too.",
        )
    choices.form(upload, attempt.choices, [], refusal)
    if not refusal:
        _offer_files(upload, is_main=False)


def _offer_files(upload: Upload, *, is_main: bool) -> None:
    with st.container(horizontal=True):
        uploading.upload_button("Upload a file", is_main=is_main)
        st.button("Discard these files", on_click=uploading.delete, args=(upload,))


def _ask_which_way(attempt: Attempt) -> None:
    upload = attempt.upload
    page.question(f"How is {upload.name} to be read?")
    # The message goes on to name Python's argument, for which the buttons stand.
    fact, _, question = attempt.message.partition(" Say ")[0].partition(". ")
    page.answer(f"{fact.removesuffix('.')}.", question or "Choose the one that you mean.")
    for number, (words, arguments) in enumerate(attempt.answers.items()):
        if number % 2 == 0:
            places = st.columns(2, border=False, gap="large")
        way = replace(attempt.choices, **arguments)
        with places[number % 2]:
            if st.button(literal(words), key=f"answer-{number}", width="stretch"):
                uploading.read_again(upload, way)
            first_rows.show(previews.rows(upload, way)[0], f"answer-{number}")
    if upload.usable:
        st.button("Keep it as it was", on_click=st.session_state.pop, args=(ATTEMPT, None))
    else:
        _offer_files(upload, is_main=False)


def _ask_for_place(earlier: Upload, new: Upload) -> None:
    parts = UploadStore().parts(visitor(), earlier)
    page.question(f"Does {listing(new.files)} replace one of your files?")
    page.answer(f"These files are still waiting: {listing(parts)}.", "Nothing has been deleted.")
    for number, part in enumerate(parts):
        if st.button(f"It replaces {literal(quoted(part))}", key=f"part-{number}"):
            uploading.replace_part(earlier, part, new)
    st.button(
        "It is a new data set. Discard the others", on_click=uploading.delete, args=(earlier,)
    )
