"""Six short lessons, a challenge and the glossary."""

import streamlit as st

from mlcore.ui.lessons import challenge, course, progress

st.html(course.STYLE)
lesson, step = course.choose_place()
# A place of its own, so that it stays put however long the page above it is.
body, store = st.container(gap="xsmall"), st.container()
with body:
    if lesson == course.GLOSSARY:
        course.show_glossary()
    elif lesson == course.CHALLENGE:
        challenge.show_challenge()
        course.fold_progress()
    else:
        course.show_lesson(lesson, step)
with store:
    progress.keep_in_browser()
