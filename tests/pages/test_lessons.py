"""The class in the app, and the exported file beside it."""

import json
import re

import pandas as pd

from mlcore import load_dataset
from mlcore.cli import main
from mlcore.evaluation.splits import Protocol
from mlcore.lessons import course, export
from mlcore.lessons.lab import Lab, NoFrame
from mlcore.ui.shell import sources
from tests.pages.driver import Visitor, plain
from tests.real_data import ROOT


def at(item, more=""):
    return "/learn?lesson={}&step={}&".format(*item.split("/")) + more


def feedback(visitor, key="question"):
    return plain(visitor.drawings()[key].partition('role="status">')[2])


def values_of(content):
    return json.loads(re.search(r'type="application/json">(.*?)</script>', content, re.S)[1])


def test_the_app_and_the_file_have_the_same_words_and_numbers(visitor):
    visitor.open("/learn?lesson=lecturer&sample=60&splits=2").click("Make the file")
    content = visitor.download("Download class.html").read_text(encoding="utf-8")
    file, disclosure = values_of(content), visitor.text("info")
    assert len(content.encode()) < export.MOST_BYTES and export.SAMPLE == sources.DEFAULT

    def assert_same_pictures(numbers):
        shown = visitor.drawings(within="lesson-picture")
        captions = visitor.text("caption", within="lesson-picture")
        for key, number in zip(shown, numbers, strict=True):
            if shown[key].startswith("<svg") and 'viewBox="0 0 640 ' not in shown[key]:
                visitor.resize(key, export.WIDTHS["wide"])
            figure = file["figures"][number]
            assert plain(visitor.drawings()[key]) in plain(figure)
            assert plain(figure.partition("<figcaption>")[2]) in captions

    for item, page in file["pages"].items():
        if "frames" not in page:
            continue
        visitor.open(at(item, "sample=60&splits=2")).run_if_asked()
        assert visitor.text("title") in plain(page["html"])
        [question] = page["questions"]
        assert visitor.drawings()["question"] == question["card"] and not visitor.keys("lesson-res")
        assert_same_pictures(page["before"])
        words, choice = next(iter(question["choices"].items()))
        visitor.pick("question", words).run_if_asked()
        lab = Lab(load_dataset("photos").sample(60), Protocol("folds", 2))
        if len(page["frames"]) > 1:
            control = main_control(item, lab)
            visitor.set(control.key, list(control.options)[-1]).run_if_asked()
        frame = page["frames"][-1]
        assert visitor.drawings()["question"] == choice["cards"][frame["outcome"]], item
        assert visitor.text(within="lesson-result") == frame["result"], item
        assert_same_pictures(frame["figures"])

    listed = set(re.findall(r"\d+", re.search(r"in the file: (.*?)\.", disclosure)[1]))
    lazy = file["figures"][file["pages"]["metrics/nothing"]["before"][0]]
    named = re.findall(r"[Rr]ow (\d+)\b", "".join(file["figures"])) + re.findall(
        r'"row">(\d+)', lazy
    )
    assert listed == set(named) and "data-row" not in content

    cell = file["pages"]["challenge/start"]["cells"][0]
    visitor.open("/learn?lesson=challenge&k=1&m=4&t=0.1").click("Try this setting")
    assert cell["line"] in visitor.drawings()["bars"] and "held-out" not in visitor.html()
    assert visitor.click("Hand in my best").text(within="lesson-result") == cell["result"]


def main_control(item, lab):
    slug, place = item.split("/")
    lab.run = stop_before_fitting
    return course.pages(slug)[place].step.frame(lab, answered=True).controls[0]


def stop_before_fitting(plan):
    raise NoFrame


def test_the_command_keeps_a_users_text_as_text(tmp_path, monkeypatch, capsys):
    names = ["</script><img src=x>", "<!--<script>", "{{ course }} *a*"]
    table = pd.DataFrame(
        {name: [(row >> j) % 2 for row in range(40)] for j, name in enumerate(names)}
    )
    table.assign(x=range(40)).to_csv(tmp_path / "<b>.csv", index=False)
    monkeypatch.setattr(export.Export.__init__, "__defaults__", (["metrics"],))
    out = tmp_path / "class.html"
    assert main(["lessons", str(tmp_path / "<b>.csv"), "--labels", "3", "--out", str(out)]) == 0
    assert "Before you share it: These rows can be seen" in capsys.readouterr().out
    content = out.read_text(encoding="utf-8")
    assert content.count("</script>") == 2 and "<img" not in content and "<!--" not in content
    figures = "".join(values_of(content)["figures"])
    assert all(name in plain(figures) for name in names) and "of &lt;b&gt;" in figures


def test_a_wrong_answer_gets_its_own_feedback_and_the_first_answer_counts(visitor):
    wrong, correct, other = course.pages("labels")["many"].step.question.choices
    visitor.open(at("labels/many")).pick("question", wrong.words).pick("question", correct.words)
    assert feedback(visitor).startswith(f"Not this time. {wrong.why}")
    assert correct.why in feedback(visitor) and other.why not in feedback(visitor)
    visitor.pick("steps", "recap").pick("quiz-1", "Naming the instruments in a song")
    assert "answered 2 of 47 questions. Right on the first try: 1." in visitor.text()
    mine = visitor.fill("Your name (optional)", "*Student B*").download("Download my answers")
    assert not feedback(visitor.click("Clear all my answers"), "quiz-1")

    older, other = ROOT / "tests/formats/answers-1.csv", ROOT / "sample_data/photos.xml"
    lecturer = Visitor().open("/learn?lesson=lecturer").upload(mine, older, other)
    assert "photos.xml” is not a file of answers" in lecturer.text("error")
    missed = lecturer.drawings()["missed-questions"]
    assert "2\xa0of\xa02" in missed and "Nothing (2)" in missed
    assert 'href="?lesson=labels&amp;step=many"' in missed
    assert [row[:2] for row in lecturer.rows("students")[1:]] == [
        ["*Student B*", "1 of 2"],
        ["answers-1", "1 of 2"],
    ]


def test_each_lesson_keeps_its_step_and_each_step_its_controls(visitor):
    def choose(lesson):
        visitor.keyed("lesson-menu").click(lesson)
        return visitor.settle()

    visitor.open(at("transformations/br", "answer-br=yes&target=0")).press("next-step")
    assert visitor.query == {"lesson": "transformations", "step": "chain"}
    assert visitor.pick("steps", "br").control("target").value == 0
    assert choose("mll-bct").query == {"lesson": "mll-bct", "step": "start"}
    assert choose("transformations").control("target").value == 0


def test_a_browser_that_is_a_step_behind_cannot_take_the_page_back(visitor):
    behind = visitor.open(at("labels/many")).app._tree.get_widget_states()
    visitor.press("next-step")._run(behind)
    assert visitor.query["step"] == "correlation"


def test_a_flipped_cell_changes_the_metrics_and_a_link_without_a_step_keeps_it(visitor):
    visitor.open("/learn?lesson=metrics&answer-flip=yes").pick("table", "predicted=110011101001")
    other = Visitor().open(visitor.link)
    assert "(6/6 + 2/3 + 2/2 + 2/2) / 4 = 0.92" in other.drawings()["working"]


def test_the_challenge_allows_five_tries(visitor):
    visitor.open("/learn?lesson=challenge")
    for _ in range(5):
        visitor.click("Try this setting")
    assert visitor.labelled("Try this setting").disabled


def test_the_glossary_is_searched(visitor):
    assert "Hamming" in visitor.open("/learn?lesson=glossary").text()
    found = visitor.fill("Find a term", "RECALL").text()
    assert "Recall" in found and "Hamming" not in found
