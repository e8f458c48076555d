"""The class, as a student goes through it. Each step's picture must show what its words say."""

import re

import numpy as np
import pandas as pd
import pytest

from mlcore.evaluation.differences import difference
from mlcore.ui.lessons import examples
from mlcore.ui.lessons.course import LESSONS, lesson_of
from mlcore.ui.lessons.mll_bct import loss_result
from tests.pages.driver import Visitor, plain

STEPS = {f"{slug}/{step.slug}": step for slug in LESSONS for step in lesson_of(slug).steps}
FEW = "sample=80&splits=2&mll-bct.n_trees=10&seeds=2"


def at(item, more=""):
    return "/learn?lesson={}&step={}&".format(*item.split("/")) + more


def revealed(item, more=""):
    return at(item, f"answer-{STEPS[item].reveal or STEPS[item].slug}=yes&{more}")


def feedback(visitor, key="question"):
    return plain(visitor.drawings()[key].partition('role="status">')[2])


def picture(visitor):
    return visitor.html(within="lesson-picture")


def bars(visitor):
    """Each group's values by name, as they are written beside the bars."""
    groups = []
    for group in visitor.drawings()["bars"].split("<p>")[1:]:
        found = re.findall(r"<span>([^<]*)</span><span>.*?<b>([\d.]+)%?</b>", group)
        groups.append({name: float(value) for name, value in found})
    return groups


def numbers(visitor, key):
    return pd.read_csv(visitor.download(f"{key} (CSV)"))


def many(v):
    n_lost = picture(v).count("chip lost")
    assert n_lost > 6 and f"lose {n_lost} of their {n_lost + 6}" in feedback(v)
    assert re.search(r'chip lost">boat', picture(v))


def correlation(v):
    [shares] = bars(v)
    assert shares["without sea"] + 15 < shares["all photos"] < shares["with sea"] - 15


def imbalance(v):
    sea, *_, swimmer = bars(v)[0].values()
    assert swimmer > sea + 40


def noise(v):
    blue = numbers(v, "Dots").groupby("lane")["value"]
    assert blue.min()["Photos with sea"] + 1 < blue.max()["Photos without"]


def combinations(v):
    [counts] = bars(v)
    assert counts["no photo"] > 128 and counts["5 photos or more"] < 26


def flip(v):
    macro, hamming = bars(v)
    assert macro["mend boat, photo 3"] > macro["mend beach, photo 2"] + 0.1
    assert hamming["mend boat, photo 3"] == hamming["mend beach, photo 2"]


def ranking(v):
    _, order, hamming = bars(v)
    assert order["halved"] == order["these scores"] > 0
    assert hamming["halved"] == 2 * hamming["these scores"] > 0


def nothing(v):
    cells, f1 = bars(v)
    assert cells["lazy model"] > 0.7 and f1["lazy model"] == 0 and f1["real model"] > 0.8


def threshold(v):
    lines = numbers(v, "Curves")
    assert lines["recall"].is_monotonic_decreasing
    assert (lines.iloc[0] < lines.iloc[9] - 0.05)[["precision", "micro-F1"]].all()


def binary_relevance(v):
    assert "seaunseenbeachtarget" in plain(picture(v))


def chain(v):
    assert "seainputbeachinputsuntarget" in plain(picture(v))
    assert picture(v).count("a guess") == 2


def powerset(v):
    assert plain(picture(v)).endswith("sea + sunnone") and picture(v).count(">sea + sun<") == 1


def dependence(v):
    subset, hamming = bars(v)
    assert subset["label powerset"] > 1.5 * subset["binary relevance"]
    assert hamming["label powerset"] > hamming["binary relevance"] + 0.05


def rakel(v):
    votes = bars(v)[0].values()
    assert max(votes) >= 2 * min(votes)


def similar(v):
    [apart] = bars(v)
    assert apart["kite, gull"] == apart["sea, beach"] < apart["beach, kite"] / 2


def clusters(v):
    def sizes():
        return np.bincount([int(n) for n in re.findall(r'data-shelf="(\d)"', picture(v))])[1:]

    assert sizes().tolist() == [4, 4, 4]
    v.set("capped", False)
    assert sizes().max() >= 7 and f"{sizes().max()} labels share one shelf" in feedback(v)


def labelsets(v):
    [classes] = bars(v)
    joint = {name: rows for name, rows in classes.items() if " + " in name}
    rarest = min(joint, key=joint.get)
    assert joint[rarest] < 10 and f"{joint[rarest]:.0f} of the 320" in feedback(v)


def ballot(v):
    assert ">miss<" not in picture(v)
    assert ">miss<" in picture(v.set("lc-rakel.strict", True))


def verdict(v):
    gaps = numbers(v, "Dots").groupby("lane", sort=False)["value"]
    first = next(iter(gaps))[1]
    assert first.min() < 0 < first.max() and f"{first.mean():+z.3f}, too close" in feedback(v)


def stages(v):
    one, other = bars(v)
    assert max(one, key=one.get) not in other and max(other, key=other.get) not in one


def leaves(v):
    shared, chance = map(float, re.findall(r"\d\.\d\d", feedback(v)))
    assert shared > 2 * chance
    assert picture(v).count(": mixed") < picture(v.set("dealt", True)).count(": mixed") - 3


def tree(v):
    value, count = re.search(r"gets (\S+),.*just (\d+) values", feedback(v)).groups()
    assert value in picture(v) and len(re.findall("[▲▼]", picture(v))) >= int(count) > 1


def draws(v):
    every, some = bars(v)
    assert max(every.values()) >= 2 * max(some.values())


def residuals(v):
    losses = numbers(v, "Curves")
    assert losses["training"].is_monotonic_decreasing
    assert losses["held-out"].min() + 0.05 < min(losses["held-out"].iloc[[0, -1]])


def final(v):
    assert bars(v)[0]["the trees' columns"] > 80


def leak(v):
    paper, ours = (promised - kept for promised, kept in map(dict.values, bars(v)))
    assert paper > 25 and abs(ours) < 10


def seeds(v):
    curves = numbers(v, "Curves").set_index("k")
    assert curves.idxmax().nunique() > 1 and np.ptp(curves.to_numpy(), axis=1).min() > 0.03


def flattery(v):
    claimed, fresh = numbers(v, "Curves").iloc[-1, 1:].round(3)
    assert claimed > fresh + 0.02 and f"gap of {claimed - fresh:.3f}" in feedback(v)


CLAIMS = [
    *(many, correlation, imbalance, noise, combinations),
    *(flip, ranking, nothing, threshold),
    *(binary_relevance, chain, powerset, dependence),
    *(rakel, similar, clusters, labelsets, ballot, verdict),
    *(stages, leaves, tree, draws, residuals, final, leak, verdict),
    *(seeds, flattery),
]
# Where the data decides which answer is right: what it decides at the defaults.
OUTCOMES = {"verdict": "too close to call", "leaves": "yes", "residuals": "rises", "final": "new"}


@pytest.mark.parametrize(("item", "claim"), list(zip(STEPS, CLAIMS, strict=True)), ids=list(STEPS))
def test_a_step_keeps_its_result_until_asked_and_then_shows_what_it_says(visitor, item, claim):
    step = STEPS[item]
    before = picture(visitor.open(at(item)))
    assert before and not feedback(visitor)
    [choice] = [c for c in step.question.choices if c.when == OUTCOMES.get(step.slug, "right")]
    assert picture(visitor.pick("question", choice.words).run_if_asked()) != before
    assert feedback(visitor).startswith(f"Right. {choice.why}")
    claim(visitor)


@pytest.mark.parametrize("lesson", ["metrics", "lc-rakel", "mll-bct", "tuning"])
def test_every_step_has_a_result_on_text(visitor, lesson):
    for item in (item for item in STEPS if item.startswith(f"{lesson}/")):
        visitor.open(revealed(item, f"data=tickets&{FEW}")).run_if_asked()
        assert picture(visitor) and not visitor.text("error"), item
        assert feedback(visitor) and not re.search(r"\bnan\b", feedback(visitor)), item


@pytest.mark.parametrize(
    ("losses", "outcome"),
    [([0.7, 0.5, 0.6], "rises"), ([0.7, 0.5, 0.4], "falls"), ([0.7, 0.103, 0.104], "levels")],
)
def test_the_words_follow_the_held_out_loss(losses, outcome):
    assert loss_result(np.array(losses)).outcome == outcome


@pytest.mark.parametrize(
    ("gaps", "words", "choice"),
    [
        ([0.10, 0.11, 0.12], "a real gain", "It is clearly better"),
        ([0.10, -0.11, 0.04], "too close", "It is too close to call"),
        ([-0.10, -0.11, -0.12], "a real loss", "It is clearly worse"),
        ([0.5], "one split", "It is too close to call"),
    ],
)
def test_the_right_answer_follows_a_contest(gaps, words, choice):
    result = examples.verdict({"ours": difference(gaps, np.zeros(len(gaps)), 80, 20)})
    assert words in result.text
    for item in ("lc-rakel/verdict", "mll-bct/verdict"):
        assert [c.words for c in STEPS[item].question.choices if c.when == result.outcome] == [
            choice
        ]


def test_a_wrong_answer_gets_its_own_feedback_and_the_first_answer_counts(visitor):
    wrong, correct, other = STEPS["labels/many"].question.choices
    visitor.open(at("labels/many")).pick("question", wrong.words).pick("question", correct.words)
    assert feedback(visitor).startswith(f"Not this time. {wrong.why}")
    assert correct.why in feedback(visitor) and other.why not in feedback(visitor)
    visitor.set("step", "recap").pick("quiz-1", "Naming the instruments in a song")
    assert "2 of 8 answered, 1 right" in visitor.text()
    sheet = pd.read_csv(visitor.download("Download my answers"))
    assert sheet[["item", "right"]].values.tolist() == [
        ["labels/many", "no"],
        ["labels/quiz-1", "yes"],
    ]
    assert not feedback(visitor.click("Clear all my answers"), "quiz-1")


@pytest.mark.parametrize("lesson", LESSONS)
def test_each_question_of_a_recap_has_one_right_answer(lesson):
    rights = [
        sum(c.when == "right" for c in question.choices) for question in lesson_of(lesson).quiz
    ]
    assert rights == [1, 1, 1]


def test_each_lesson_keeps_its_step_and_each_step_its_controls(visitor):
    visitor.open(revealed("transformations/br", "target=0")).press("next-step")
    assert visitor.query == {"lesson": "transformations", "step": "chain"}
    assert visitor.set("step", "br").control("target").value == 0
    assert visitor.set("lesson", "mll-bct").control("step").value == "start"
    assert visitor.set("lesson", "transformations").control("target").value == 0


def test_a_flipped_cell_changes_the_metrics_and_a_link_without_a_step_keeps_it(visitor):
    visitor.open("/learn?lesson=metrics&answer-flip=yes").pick("table", 11)
    other = Visitor().open(visitor.link).unfold("details")
    assert "(6/6 + 2/3 + 2/2 + 2/2) / 4 = 0.92" in other.drawings()["working"]


@pytest.mark.parametrize(
    ("setting", "headline"),
    [("k=2&t=0.1", "You beat the default"), ("", "Too close"), ("k=5&t=0.9", "The default wins")],
)
def test_the_challenge_is_judged_on_held_out_rows(visitor, setting, headline):
    visitor.open(f"/learn?lesson=challenge&{setting}").click("Try this setting")
    assert "held-out" not in visitor.drawings()["bars"]
    assert visitor.click("Hand in my best").answer().startswith(headline)
    claimed, real = bars(visitor)[0].values()
    assert (f"flattered by {claimed - real:.3f}" in visitor.text()) == (claimed > real)


def test_the_challenge_allows_five_tries(visitor):
    visitor.open("/learn?lesson=challenge")
    for _ in range(5):
        visitor.click("Try this setting")
    assert visitor.labelled("Try this setting").disabled


def test_the_glossary_is_searched(visitor):
    assert "Hamming" in visitor.open("/learn?lesson=glossary").text()
    found = visitor.fill("Find a term", "EVICT").text()
    assert "Eviction" in found and "Hamming" not in found
