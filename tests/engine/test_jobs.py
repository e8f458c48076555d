from functools import partial

from mlcore.data.sources.library import load_named
from mlcore.engine.jobs import Job, JobBoard, Plan
from mlcore.engine.recipe import Recipe, plan
from mlcore.engine.runner import run_trials
from mlcore.engine.store import ResultStore
from mlcore.evaluation.splits import Protocol
from tests.engine.probe import ENDLESS, PROBE

PATIENCE = 60


def start(board, owner, levels, seed=0):
    trials = plan(
        [load_named("photos")], [Recipe("probe", own=PROBE)], Protocol(), seed, {"level": levels}
    )
    run = partial(run_trials, trials, ResultStore())
    return board.start(owner, Job(Plan("key", "sweep", run, 1, len(trials)), ResultStore()))


def test_a_long_run_blocks_nobody_and_only_its_owner_can_stop_it():
    board = JobBoard()
    long = start(board, "first", [1, ENDLESS])
    short = start(board, "second", [1, 2], seed=1)
    assert short.ended.wait(PATIENCE)
    assert len(short.items) == 10
    assert board.get("second", "key") is short
    board.drop("second")
    assert board.running("first") == {"key": long}
    board.drop("first", "key")
    assert long.ended.wait(PATIENCE)
    assert long.error is None
    assert {outcome.trial.tags["level"] for outcome in long.items} == {1}


def test_a_wait_ends_with_the_results_that_it_asks_for():
    board = JobBoard()
    job = start(board, "first", [1, ENDLESS])
    job.wait(PATIENCE, for_results=1)
    assert job.items and job.running
    board.stop_all(PATIENCE)


def test_running_work_is_not_started_twice_and_shutdown_stops_it():
    board = JobBoard()
    job = start(board, "first", [ENDLESS])
    assert start(board, "first", [ENDLESS]) is job
    board.stop_all(PATIENCE)
    assert job.ended.is_set()


def test_a_failing_job_keeps_its_items_and_its_reason():
    def produce():
        yield 1
        raise ValueError("no more")

    job = JobBoard().start("first", Job(Plan("key", "failing", produce, 1, 2), ResultStore()))
    assert job.ended.wait(PATIENCE)
    assert (job.items, job.error) == ([1], "no more")
