import subprocess
import sys

from mlcore.ui.shell import address
from tests.pages.driver import ENTRY, Visitor

FIRST_VISIT = f"""
import sys
from streamlit.testing.v1 import AppTest
from mlcore.ui.shell import startup

startup.load_engine = lambda: None
app = AppTest.from_file({str(ENTRY)!r}, default_timeout=60).run()
assert app.title and app.sidebar.selectbox and not app.exception
assert not {{"sklearn", "xgboost"}} & set(sys.modules)
"""


def test_home_and_the_sidebar_wait_for_no_learning_library():
    subprocess.run([sys.executable, "-c", FIRST_VISIT], check=True, cwd=ENTRY.parents[2])


def test_a_step_back_is_followed_where_streamlit_does_not_announce_it(monkeypatch):
    monkeypatch.setattr(address, "get_script_run_ctx", object)
    assert address._is_history_step() is None
    app = Visitor().open("/?seed=3").app
    assert (
        app.number_input(key="address-seed").set_value(4).run().session_state["address-seed"] == 4
    )
    app.query_params["seed"] = "3"
    assert app.run().session_state["address-seed"] == 3
