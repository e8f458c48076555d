"""The challenge in the app."""

import streamlit as st

from mlcore.evaluation.differences import BETTER
from mlcore.lessons import challenge
from mlcore.lessons.challenge import N_TRIES, TRIES, Try
from mlcore.lessons.lab import NoFrame
from mlcore.ui.lessons import progress
from mlcore.ui.lessons.course import heading
from mlcore.ui.lessons.frames import PageLab, show_control, show_picture
from mlcore.ui.shell import page
from mlcore.ui.shell.elements import literal


def show_challenge() -> None:
    heading(challenge.TITLE, challenge.SAYS)
    page.next_page("tune", "Tune on your own data")
    lab = PageLab.current()
    try:
        with st.container():
            grid = challenge.grid(lab)
    except NoFrame:
        return
    item = f"challenge/seed-{lab.seed}"
    if progress.given(item) in TRIES:
        ending = grid.ending(TRIES[str(progress.given(item))])
        st.container(key="lesson-result").markdown(literal(ending.result))
        show_picture(ending.pictures[0])
        st.caption("For a new round, choose another seed in the sidebar.")
        return
    made = (progress.given(f"{item}-try-{number}") for number in range(1, N_TRIES + 1))
    tries = [TRIES[words] for words in made if words in TRIES]

    def attempt() -> None:
        setting = Try(*(control.value for control in challenge.sliders(PageLab.current())))
        progress.record(f"{item}-try-{len(tries) + 1}", "A try", str(setting), None)
        page.scroll_to("drawing-bars")

    def hand_in() -> None:
        best = max(tries, key=grid.tuning.__getitem__)
        progress.record(item, challenge.TITLE, str(best), grid.ending(best).outcome == BETTER)
        page.scroll_to()

    figure, controls = st.columns([7, 5], gap="medium")
    with figure:
        show_picture(grid.board(tries))
    with controls:
        for control in challenge.sliders(lab):
            show_control(control)
        with st.container(horizontal=True):
            is_spent = len(tries) == N_TRIES
            st.button("Try this setting", on_click=attempt, type="primary", disabled=is_spent)
            st.button("Hand in my best", on_click=hand_in, disabled=not tries)
