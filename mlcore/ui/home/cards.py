"""The ways in. A card's picture is an emblem of its page, and shows no data."""

from base64 import b64encode
from importlib.resources import files

import streamlit as st

from mlcore.plots.markup import tag
from mlcore.ui.shell import address

# Title and text by page. An image cannot read the theme, so the emblems' colours suit both.
_CARDS = {
    "label-clusters": ("Group the labels", "LC-RAKEL: which labels go together?"),
    "cf-tree": ("Group the rows", "MLL-BCT: which rows are similar?"),
    "boosted-features": ("Grow features", "MLL-BCT: small trees make new columns."),
    "tune": ("Tune a method", "Which settings make a difference?"),
    "compare": ("Compare methods", "Which one wins, and is it only luck?"),
    "predict": ("Get a model", "Find the best one, and let it label new rows."),
}


def show_starts() -> None:
    with st.container(horizontal=True, key="starts"):
        address.link("learn", "Start lesson 1", {"lesson": "labels", "step": "start"})
        address.link("data", "Use your own data")


def show_cards() -> None:
    st.header("Look inside two methods, then use them", anchor=False)
    with st.container(key="cards"):
        for target, (title, text) in _CARDS.items():
            with st.container(key=f"card-{target}", gap="xxsmall"):
                emblem = files("mlcore.ui.home").joinpath(f"emblems/{target}.svg").read_bytes()
                image = f"data:image/svg+xml;base64,{b64encode(emblem).decode()}"
                st.html(tag("img", src=image, alt=""))
                address.link(target, title)
                st.caption(text)
