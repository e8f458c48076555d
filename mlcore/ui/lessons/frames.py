"""A step's values as Streamlit elements, and its fits in the background."""

from typing import Any

from mlcore.api.plans import Plan
from mlcore.lessons.lab import Control, Lab, NoFrame
from mlcore.lessons.lesson import Picture
from mlcore.lessons.rows import fully_known
from mlcore.ui.shell import address, background, elements, sources, state, widgets
from mlcore.ui.shell.elements import literal


class PageLab(Lab):
    """It shows a plan's progress, and the page runs again when the plan has finished."""

    @classmethod
    def current(cls) -> "PageLab":
        data = state.current_data()
        return cls(
            data,
            state.protocol_for([fully_known(data)]),
            state.current_seed(),
            is_own=state.current_source() != sources.DEFAULT,
            store=state.result_store(),
            positions=address.current(),
            is_live=True,
        )

    def run(self, plan: Plan) -> list[Any]:
        if plan.key not in self.finished:
            job = background.run(f"lesson-{len(self.finished)}", plan)
            if job is None or len(job.items) < plan.total:
                raise NoFrame
            self.finished[plan.key] = list(job.items)
        return self.finished[plan.key]


def show_picture(picture: Picture | None) -> None:
    """A mark that can be clicked reports ``key=value``, a new position of a control."""
    if picture:
        elements.drawing(
            picture.drawn,
            literal(picture.reading),
            key=picture.key,
            alt=picture.alt,
            data=picture.numbers,
            on_pick=lambda position: address.write(dict([position.partition("=")[::2]])),
        )


def show_control(control: Control) -> None:
    key, label, options, default = control[:4]
    if control.is_slider:
        widgets.stops(label, key, list(options), default)
    elif key == "label":
        # Names from a file must stay text, which they do in a list and not on buttons.
        widgets.select(label, key, options, default)
    else:
        widgets.segments(label, key, options, default)
