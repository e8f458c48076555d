"""Six short lessons, and the glossary."""

from mlcore.ui.lessons import course

lesson = course.choose_lesson()
if lesson == course.GLOSSARY:
    course.show_glossary()
else:
    course.show_lesson(lesson)
