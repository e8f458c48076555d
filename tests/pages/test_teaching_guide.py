"""Every link in docs/how-to/teaching.md opens what it names."""

import re
from urllib.parse import parse_qsl, urlsplit

from mlcore.lessons import challenge, course
from tests.real_data import ROOT

GUIDE = (ROOT / "docs" / "how-to" / "teaching.md").read_text(encoding="utf-8")
LINKS = re.findall(r"\[([^\]]+)\]\(http://localhost:8501(/[^)]*)\)", GUIDE)


def test_a_link_is_called_what_its_page_is(visitor):
    assert len(LINKS) == GUIDE.count("localhost:8501/") > 15
    for name, path in LINKS:
        query = dict(parse_qsl(urlsplit(path).query))
        if "step" in query:
            assert course.pages(query["lesson"])[query["step"]].title == name
        elif query["lesson"] == course.CHALLENGE:
            assert name == challenge.TITLE
        else:
            assert visitor.open(path).text("title") == name
