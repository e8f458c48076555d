"""Using the app without a browser. Only this file knows which elements the pages are made of."""

import html
import json
import re
import secrets
import sys
import tempfile
from contextlib import nullcontext
from pathlib import Path
from unittest.mock import patch
from urllib.parse import parse_qsl, urlencode, urlsplit

import pyarrow
import streamlit as st
from streamlit.components.v2.bidi_component.main import _make_trigger_id
from streamlit.testing.v1 import AppTest

from mlcore.ui.shell import address, background
from mlcore.ui.shell.background import BOARD

ENTRY = Path(__file__).with_name("entry.py")
TIMEOUT = 90
_SCRATCH = tempfile.TemporaryDirectory()
_MARKDOWN = {"markdown", "caption", "latex", "title", "header", "subheader"}
_MARKDOWN |= {"error", "warning", "info", "success"}
# AppTest would search every installed package for components at each visit. The app uses none.
_DISCOVERY = (
    "streamlit.components.v2.component_manager.BidiComponentManager"
    ".discover_and_register_components"
)


class Visitor:
    """One person. Each action waits for the work that it starts, and gives the visitor back."""

    def __init__(self):
        self._secret, self._downloads = secrets.token_hex(8), {}
        # Unseen work would go on into the next test.
        self.uses_idle_time = False

    def open(self, link):
        """Load an address such as ``/tune?view=heatmap`` afresh, as a reload does."""
        url = urlsplit(link)
        self.app = AppTest.from_file(ENTRY, default_timeout=TIMEOUT)
        self.app.session_state["_visitor"] = self._secret
        if page := url.path.strip("/"):
            # Before its first run, AppTest takes a file's name for the page's address.
            named = Path(_SCRATCH.name, f"{page}.py")
            named.touch()
            self.app.switch_page(str(named))
        self.app.query_params = dict(parse_qsl(url.query))
        self.settle()
        assert self.page == page
        return self

    def follow(self, label):
        """The first link with that label."""
        link = next(e.proto for e in self.elements("page_link") if e.proto.label == label)
        self.app.switch_page(address.page_file(link.page))
        self.app.query_params = dict(parse_qsl(link.query_string))
        return self.settle()

    def set(self, key, value):
        """Set the control that has this key in the address."""
        self.control(key).set_value(value)
        return self.settle()

    def pick(self, key, value):
        """Click the mark of a drawing that reports ``value``."""
        assert f'data-pick="{html.escape(str(value))}"' in self.drawings()[key]
        return self._report(key, "pick", str(value))

    def slide(self, key, value):
        """Move a drawing's slider."""
        assert 'type="range"' in self.drawings()[key]
        return self._report(key, "slide", value)

    def resize(self, key, width):
        """Give a drawing that many pixels."""
        return self._report(key, "resize", width)

    def _report(self, key, event, value):
        # AppTest cannot use a component, so this sends what the browser would.
        states = self.app._tree.get_widget_states()
        trigger = _make_trigger_id(self.keyed(f"drawing-{key}").proto.id, "events")
        payload = json.dumps([{"event": event, "value": {"value": value}}])
        states.widgets.add(id=trigger, json_trigger_value=payload)
        self._run(states)
        return self.settle() if self.keys("progress-") else self

    def edit(self, key, rows, submit):
        """Change {row: {column: value}} in an editable table, and press its form's button."""
        self.labelled(submit).click()
        states = self.app._tree.get_widget_states()
        edits = {"edited_rows": rows, "added_rows": [], "deleted_rows": []}
        editor = self.elements("dataframe", within=f"table-{key}")[0]
        states.widgets.add(id=editor.proto.id, string_value=json.dumps(edits))
        self._run(states)
        return self

    def fill(self, label, value):
        """Set a control that is not in the address."""
        self.labelled(label).set_value(value)
        return self.settle()

    def click(self, label):
        self.labelled(label).click()
        return self.settle()

    def press(self, key):
        self.app.button(key).click()
        return self.settle()

    def unfold(self, key):
        """Open an expander or a menu that draws its content only then."""
        self.app.session_state[key] = True
        return self.settle()

    def upload(self, *paths, to=0, submit=None):
        """``submit`` is the button of the form that holds the uploader."""
        files = [(path.name, path.read_bytes(), "application/octet-stream") for path in paths]
        uploader = self.app.file_uploader[to]
        uploader.set_value(files if uploader.proto.multiple_files else files[0])
        return self.click(submit) if submit else self.settle()

    def views(self):
        """Open each of the page's views in turn, and give its title."""
        titles = self.control("view").options if self.keys("address-view") else ["the page"]
        for position, title in enumerate(titles):
            # AppTest sends a choice's wording, which a wording itself passes for.
            if position:
                self.set("view", title)
            yield title

    def run_if_asked(self):
        """Whether work waits for a click depends on the cores, so a test must allow for both."""
        while offers := self.keys("start-"):
            self.press(offers[0])
        return self

    def settle(self):
        """Run the page until its background work has ended."""
        self._run()
        while self.keys("progress-"):
            for job in BOARD.running(self.app.session_state["_owner"]).values():
                assert job.ended.wait(TIMEOUT), job.plan.title
            self._run()
        return self

    def _run(self, states=None):
        draw, main = st.download_button, sys.modules["__main__"]

        idle = nullcontext() if self.uses_idle_time else patch.object(background, "when_idle")

        def remember(label, data, *more, **named):
            self._downloads[named["key"]] = data
            return draw(label, data, *more, **named)

        try:
            with patch.object(st, "download_button", remember), patch(_DISCOVERY), idle:
                self.app._run(states) if states else self.app.run()
        finally:
            # Streamlit leaves the app there, and a later test's child process would run it.
            sys.modules["__main__"] = main
        assert not self.app.exception, [(e.message, e.stack_trace) for e in self.app.exception]

    @property
    def page(self):
        return self.app.session_state["_page"]

    @property
    def query(self):
        return dict(self.app.query_params)

    @property
    def link(self):
        return f"/{self.page}?{urlencode(self.query)}"

    def elements(self, *types, within=None):
        """In reading order, from the whole page or the container with the key ``within``."""
        found = self.keyed(within) if within else [*self.app.main, *self.app.sidebar]
        return [element for element in found if not types or element.type in types]

    def keys(self, prefix):
        return [e.key for e in self.elements() if (e.key or "").startswith(prefix)]

    def keyed(self, key):
        found = [element for element in self.elements() if element.key == key]
        assert found, f"No {key} among {self.keys('')}"
        return found[0]

    def labelled(self, label):
        found = [e for e in self.elements() if _label(e) == label]
        assert found, f"No {label} among {[_label(e) for e in self.elements() if _label(e)]}"
        return found[0]

    def control(self, key):
        """Its ``value`` is what the address names, and its ``options`` are the wordings."""
        return self.keyed(f"address-{key}")

    def markdown(self, *types, within=None):
        """The source of all that the browser reads as Markdown."""
        sources = []
        for element in self.elements(*types, within=within):
            if element.type in _MARKDOWN:
                sources.append(element.proto.body)
            elif element.type == "metric":
                sources += [element.label, element.value]
            elif element.type == "table":
                cells = element.value.reset_index()
                sources += [" ".join(map(str, row)) for row in [cells.columns, *cells.to_numpy()]]
            elif element.type in ("button_group", "radio", "select_slider"):
                sources += [element.label, *element.options]
            elif _label(element):
                sources.append(_label(element))
        return sources

    def text(self, *types, within=None):
        """The words on the page, without Markdown's escapes and bold. ``"error"`` gives those."""
        source = "\n".join(self.markdown(*types, within=within))
        return re.sub(r"\\([^\w\s]|_)|\*\*|\u2060", r"\1", source).replace("\xa0", " ")

    def number(self, label):
        """A headline figure, as written."""
        return self.labelled(label).value

    def metrics(self):
        """The means in the Tune page's Details, by metric name."""
        cells = re.findall(
            r'data-metric="(\w+)">([\d.]+)', self.unfold("details").run_if_asked().html()
        )
        return {name: float(mean) for name, mean in cells}

    def html(self, within=None):
        """All that is written as HTML or SVG, drawings too."""
        written = [element.proto.body for element in self.elements("html", within=within)]
        written = [body for body in written if not body.startswith("<script>")]
        return "\n".join([*written, *self.drawings(within).values()])

    def rows(self, key):
        """A table's rows, headers first, as the texts of their cells."""
        for grid in self.elements("dataframe", within=f"table-{key}"):
            frame = shown = grid.value
            if styled := grid.proto.arrow_data.styler.display_values:
                shown = pyarrow.ipc.open_stream(styled).read_pandas()
            return [list(map(str, row)) for row in [frame.columns, *shown.to_numpy(object)]]
        return [
            [plain(cell) for cell in re.findall(r"<t[hd]\b[^>]*>(.*?)</t[hd]>", row, re.S)]
            for row in re.findall(r"<tr\b.*?</tr>", self.html(f"table-{key}"), re.S)
        ]

    def drawings(self, within=None):
        """Each drawing's markup by its key. ``plain`` gives its words."""
        return {
            element.key.removeprefix("drawing-"): json.loads(element.proto.json)["markup"]
            for element in self.elements("bidi_component", within=within)
            if element.key.startswith("drawing-")
        }

    def answer(self):
        """The headline under the page's question."""
        return self.text(within="answer").partition("\n")[0]

    def has_picture(self, within=None):
        drawn = self.elements("bidi_component", "dataframe", "table", within=within)
        return bool(drawn) or "<table" in self.html(within) or "|---" in self.text(within=within)

    def download(self, button):
        """The path of what a button, given by its label or itself, downloads."""
        if isinstance(button, str):
            button = next(e for e in self.elements("download_button") if button in e.label)
        content = self._downloads[button.key]()
        path = Path(tempfile.mkdtemp(dir=_SCRATCH.name), re.sub(r"^download-|/", "", button.key))
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path


def plain(markup):
    return html.unescape(re.sub(r"<style>.*?</style>|<[^>]*>", "", markup, flags=re.S)).strip()


def _label(element):
    label = getattr(element.proto, "label", None)
    return label if isinstance(label, str) else None
