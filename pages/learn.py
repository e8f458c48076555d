"""Six short lessons, a challenge, the glossary, and the lecturer's tools."""

from importlib.resources import files

import streamlit as st

from mlcore.lessons import pictures
from mlcore.lessons.course import CHALLENGE
from mlcore.plots import markup
from mlcore.ui.lessons import challenge, course, lecturer, progress
from mlcore.ui.shell import page

layout = files("mlcore.ui.lessons").joinpath("lessons.css").read_text("utf-8")
st.html(markup.sheet(layout + pictures.STYLE))
page.next_page(None)
lesson, step = course.choose_place()
# A place of its own, so that it stays put however long the page above it is.
body, store = st.container(gap="xsmall"), st.container()
with body:
    if lesson == course.GLOSSARY:
        course.show_glossary()
    elif lesson == course.LECTURER:
        lecturer.show_lecturer()
    elif lesson == CHALLENGE:
        challenge.show_challenge()
        progress.show()
    else:
        course.show_lesson(lesson, step)
with store:
    progress.keep_in_browser()
