"""Back, forward and play through numbered steps."""

import time

import streamlit as st

from mlcore.ui.shell import address, widgets

_SECONDS_PER_STEP = 1.2


def stepper(label: str, key: str, first: int, last: int, default: int, help: str) -> int:
    """The step that the address holds under ``key``, with its buttons and slider."""
    step = widgets.read_number(key, default, first, last)
    state_key = f"playing-{address.page()}-{key}"
    # Streamlit forgets a button that was not drawn, so leaving the view ends the play.
    stayed = f"{key}-play" in st.session_state
    playing = stayed and st.session_state.get(state_key, False) and step < last
    st.session_state[state_key] = playing

    def move(to: int, play: bool = False) -> None:
        st.session_state[state_key] = play
        address.write({key: to})

    def tick(drawn_at: float) -> None:
        # The fragment also runs as part of the page, which must not count as a tick.
        if time.monotonic() - drawn_at > _SECONDS_PER_STEP / 2:
            move(step + 1, play=True)
            st.rerun()

    with st.container(horizontal=True, vertical_alignment="center"):
        st.button("Back", f"{key}-back", on_click=move, args=(step - 1,), disabled=step == first)
        start = first if step == last else step
        st.button("Pause" if playing else "Play", f"{key}-play", None, move, (start, not playing))
        st.button(
            "Forward", f"{key}-forward", on_click=move, args=(step + 1,), disabled=step == last
        )
        if playing:
            # A slow browser's slider is a step behind, and would send that step along with Pause.
            st.slider(label, first, last, step, help=help, disabled=True)
        else:
            widgets.slider(label, key, first, last, default, 1, help=help)
    with st.container():
        if playing:
            st.fragment(tick, run_every=_SECONDS_PER_STEP)(time.monotonic())
    return step
