"""Each step's picture must show what its words say."""

import re
from dataclasses import replace

import numpy as np
import pytest

from mlcore import load_dataset
from mlcore.evaluation.differences import BETTER, TOO_CLOSE, WORSE, difference
from mlcore.evaluation.splits import Protocol
from mlcore.lessons import challenge, course, examples
from mlcore.lessons.lab import Lab
from mlcore.lessons.lesson import RIGHT
from mlcore.lessons.mll_bct import loss_result
from mlcore.lessons.rows import fully_known
from tests.pages.driver import plain

PAGES = {
    f"{slug}/{place}": page for slug in course.LESSONS for place, page in course.pages(slug).items()
}
STEPS = {item: page.step for item, page in PAGES.items() if page.step}
FEW = {"mll-bct.n_trees": "10", "seeds": "2"}
PHOTOS = load_dataset("photos")


@pytest.fixture
def frame(shared_home):
    def answered(item, **positions):
        return STEPS[item].frame(Lab(PHOTOS, Protocol(), positions=positions), answered=True)

    return answered


def markup(frame):
    return "".join(p.drawn(640) if callable(p.drawn) else p.drawn for p in frame.pictures)


def bars(frame):
    """Each group's values by name."""
    groups = frame.pictures[-1].numbers.groupby("group", sort=False)
    return [dict(zip(group["name"], group["value"], strict=True)) for _, group in groups]


def test_lesson_1_shows_what_it_says(frame):
    many = frame("labels/many")
    n_lost = markup(many).count("chip lost")
    assert n_lost > 6 and f"lose {n_lost} of their {n_lost + 6}" in many.result
    [shares] = bars(frame("labels/correlation"))
    assert shares["without sea"] + 0.15 < shares["all photos"] < shares["with sea"] - 0.15
    sea, *_, swimmer = bars(frame("labels/imbalance"))[0].values()
    assert swimmer > sea + 0.4
    blue = frame("labels/noise").pictures[0].numbers.groupby("lane")["value"]
    assert blue.min()["Photos with sea"] + 1 < blue.max()["Photos without sea"]
    assert "gets 0 of" in frame("labels/noise", noise="0").result
    [counts] = bars(frame("labels/labelsets"))
    assert counts["no photo"] > 128 and counts["5 photos or more"] < 26


def test_lesson_2_shows_what_it_says(frame):
    macro, hamming = bars(frame("metrics/flip"))
    assert macro["fix boat, photo 3"] > macro["fix beach, photo 2"] + 0.1
    assert hamming["fix boat, photo 3"] == hamming["fix beach, photo 2"]
    _, order, hamming = bars(frame("metrics/ranking"))
    assert order["divided by two"] == order["these scores"] > 0
    assert hamming["divided by two"] == 2 * hamming["these scores"] > 0
    cells, f1 = bars(frame("metrics/nothing"))
    assert cells["lazy model"] > 0.6 and f1["lazy model"] == 0 and f1["real model"] > 0.4
    lines = frame("metrics/threshold").pictures[0].numbers
    assert lines["recall"].is_monotonic_decreasing
    assert (lines.iloc[0] < lines.iloc[9] - 0.05)[["precision", "micro-F1"]].all()


def test_lesson_3_shows_what_it_says(frame):
    assert "seaunseenbeachtarget" in plain(markup(frame("transformations/br")))
    chain = markup(frame("transformations/chain"))
    assert "seainputbeachinputsuntarget" in plain(chain) and chain.count("a guess") == 2
    assert plain(markup(frame("transformations/powerset"))).endswith("sea + sunnone")
    subset, hamming = bars(frame("transformations/dependence"))
    assert subset["label powerset"] > 1.5 * subset["binary relevance"]
    assert hamming["label powerset"] > hamming["binary relevance"] + 0.05


def test_lesson_4_shows_what_it_says(frame):
    votes = bars(frame("lc-rakel/rakel"))[0].values()
    assert max(votes) >= 2 * min(votes)
    [apart] = bars(frame("lc-rakel/similar"))
    assert apart["kite, gull"] == apart["sea, beach"] < apart["beach, kite"] / 2
    capped, free = (frame("lc-rakel/clusters", capped=word) for word in ("yes", "no"))
    most, crowd = (
        np.bincount([int(n) for n in re.findall(r'data-shelf="(\d)"', markup(each))]).max()
        for each in (capped, free)
    )
    assert most < crowd and f"{crowd} labels share one shelf" in free.result
    assert f"each is in about 1 of {most}." in free.result
    model = frame("lc-rakel/labelsets")
    rarest = min(rows for name, rows in bars(model)[0].items() if " + " in name)
    assert f"in {rarest:.0f} of the" in model.result
    lenient, strict = (frame("lc-rakel/ballot", **{"lc-rakel.strict": s}) for s in ("no", "yes"))
    assert markup(strict).count(">miss<") > markup(lenient).count(">miss<")
    contest = frame("lc-rakel/verdict")
    assert f"is {contest.pictures[0].numbers['value'].mean():+z.3f}." in contest.result


def test_lesson_5_shows_what_it_says(frame):
    one, other = bars(frame("mll-bct/stages"))
    assert max(one, key=one.get) != max(other, key=other.get)
    leaves = frame("mll-bct/leaves")
    shared, chance = map(float, re.findall(r"\d\.\d\d", leaves.result))
    assert shared > chance and leaves.outcome == "yes"
    assert markup(leaves) != markup(frame("mll-bct/leaves", dealt="yes"))
    tree = frame("mll-bct/tree")
    assert re.search(r"gets (\S+),", tree.result)[1] in markup(tree)
    every, some = bars(frame("mll-bct/draws"))
    assert max(every.values()) > max(some.values())
    boosting = frame("mll-bct/residuals")
    losses = boosting.pictures[0].numbers
    assert losses["training"].is_monotonic_decreasing and boosting.outcome == "rises"
    assert losses["held-out"].min() + 0.05 < min(losses["held-out"].iloc[[0, -1]])
    final = frame("mll-bct/final")
    assert bars(final)[0][final.outcome] > 0.5 and final.outcome == "the trees' columns"
    paper, new, ours, ours_new = map(int, re.findall(r"(\d+)%", frame("mll-bct/leak").result))
    assert paper - new > 25 and abs(ours - ours_new) < 10


def test_lesson_6_shows_what_it_says(frame):
    curves = frame("tuning/seeds").pictures[0].numbers.set_index("k")
    assert curves.idxmax().nunique() > 1 and np.ptp(curves.to_numpy(), axis=1).min() > 0.02
    flattery = frame("tuning/flattery")
    claimed, fresh = flattery.pictures[0].numbers.iloc[-1, 1:].round(3)
    assert claimed > fresh + 0.015 and f"{claimed - fresh:.3f} too high" in flattery.result


@pytest.mark.parametrize("kind", ["text", "unknown labels"])
def test_every_step_has_a_result_on_other_data(kind):
    data = load_dataset("tickets").sample(80)
    if kind == "unknown labels":
        Y = PHOTOS.Y[:100].astype(float)
        Y[::20, 0], Y[10:, 1] = np.nan, np.nan
        data = replace(PHOTOS.take(np.arange(100)), Y=Y)
        assert fully_known(data).Y.shape == (95, data.n_labels - 1)
    lab = Lab(data, Protocol("folds", 2), is_own=True, positions=FEW)
    for item, step in STEPS.items():
        before, after = step.frame(lab, answered=False), step.frame(lab, answered=True)
        assert before.pictures and after.pictures, item
        assert after.result and not re.search(r"\bnan\b", after.result + markup(after)), item
        assert [choice.when for choice in step.question.choices].count(after.outcome) == 1, item


def test_labels_that_are_never_known_together_are_refused():
    Y = np.where(np.eye(PHOTOS.n_labels), 1, np.nan)
    with pytest.raises(ValueError, match="two labels are both known"):
        fully_known(replace(PHOTOS.take(np.arange(len(Y))), Y=Y))


def test_a_label_with_no_trees_says_so():
    lab = Lab(PHOTOS.take(np.arange(4)), Protocol("folds", 2), positions=FEW)
    assert STEPS["mll-bct/tree"].frame(lab, answered=True).obstacle.startswith("No tree can grow")


@pytest.mark.parametrize(
    ("losses", "outcome"),
    [([0.7, 0.5, 0.6], "rises"), ([0.7, 0.5, 0.4], "falls"), ([0.7, 0.103, 0.104], "levels")],
)
def test_the_words_follow_the_held_out_loss(losses, outcome):
    assert loss_result(np.array(losses))[1] == outcome


@pytest.mark.parametrize(
    ("gaps", "words", "outcome"),
    [
        ([0.10, 0.11, 0.12], "a real gain", BETTER),
        ([0.10, -0.11, 0.04], "could be luck", TOO_CLOSE),
        ([-0.10, -0.11, -0.12], "a real loss", WORSE),
        ([0.5], "One split", TOO_CLOSE),
    ],
)
def test_the_right_answer_follows_a_contest(gaps, words, outcome):
    found = examples.verdict({"ours": difference(gaps, np.zeros(len(gaps)), 80, 20)})
    assert words in found[0] and found[1] == outcome


def test_a_wrong_answer_that_other_data_would_make_right_is_clearly_refused():
    for page in PAGES.values():
        for asked in page.asked:
            outcomes = [choice.when for choice in asked.question.choices]
            if RIGHT in outcomes:
                assert [when for when in outcomes if when] == [RIGHT]
                continue
            for choice, other in zip(asked.question.choices, np.roll(outcomes, 1), strict=True):
                wrong = plain(course.card(asked, choice.words, other))
                assert "Not this time. Your answer is right only when" in wrong
                assert "That is not so here." in wrong
                assert "not so" not in course.card(asked, choice.words, choice.when)


@pytest.mark.parametrize(
    ("setting", "words"),
    [((2, 16, 0.1), "You beat"), ((3, 16, 0.5), "Too close"), ((5, 16, 0.9), "The default wins")],
)
def test_the_challenge_is_judged_on_held_out_rows(setting, words):
    ending = challenge.grid(Lab(PHOTOS, Protocol())).ending(challenge.Try(*setting))
    claimed, real = np.round(list(bars(ending)[0].values()), 3)
    assert ending.result.startswith(words)
    assert (f"{claimed - real:.3f} too high" in ending.result) == (claimed > real)
