import pytest

from mlcore.engine import memory
from tests.pages.driver import Visitor


@pytest.mark.parametrize("page", ["/label-clusters?view=ballot", "/compare?methods=br"])
def test_a_page_refuses_what_cannot_fit_and_its_sample_runs(page, monkeypatch):
    monkeypatch.setattr(memory, "available_bytes", lambda: 5e5)
    visitor = Visitor().open(f"{page}&data=photos")
    assert "or a sample of the rows" in visitor.app.error[0].value
    assert not visitor.keys("start-")
    visitor.press(visitor.keys("sample-")[0]).run_if_asked()
    assert int(visitor.query["sample"]) < 400
    assert not visitor.app.error
