"""A run's messages wait for its end, but not for long, and none is lost."""

import asyncio
from concurrent.futures import ThreadPoolExecutor

from mlcore.ui.shell import bursts


def message(content):
    return {"type": "websocket.send", "bytes": content.SerializeToString()}


def element(text):
    content = bursts.ForwardMsg()
    content.delta.new_element.markdown.body = text
    return message(content)


def opening():
    content = bursts.ForwardMsg()
    content.new_session.name = "app"
    return message(content)


def status(running):
    content = bursts.ForwardMsg()
    content.session_status_changed.script_is_running = running
    return message(content)


def finished():
    return message(bursts.ForwardMsg(script_finished=bursts.ForwardMsg.FINISHED_SUCCESSFULLY))


def sent_after_each(messages, pause=0.0):
    """What the browser got, and how much of it had left after each message."""
    sent, counts = [], []

    async def send(each):
        sent.append(each)

    async def app(scope, receive, post):
        for each in messages:
            await post(each)
            await asyncio.sleep(pause)
            counts.append(len(sent))

    # The browser tests leave an event loop running in the main thread.
    with ThreadPoolExecutor() as pool:
        pool.submit(asyncio.run, bursts.in_bursts(app)({"type": "websocket"}, None, send)).result()
    return sent, counts


RUN = [opening(), status(True), element("result"), finished(), status(False), element("later")]


def test_a_quick_runs_elements_leave_at_its_end_before_the_news_that_it_is_running(monkeypatch):
    monkeypatch.setattr(bursts, "HOLD_SECONDS", 60)
    assert sent_after_each(RUN) == ([RUN[0], RUN[2], RUN[1], *RUN[3:]], [1, 1, 1, 1, 5, 6])


def test_the_end_of_a_run_that_was_reported_as_running_is_reported_too(monkeypatch):
    monkeypatch.setattr(bursts, "HOLD_SECONDS", 60)
    interrupted = [status(True), opening(), element("result"), status(False)]
    assert sent_after_each(interrupted) == (interrupted, [1, 2, 2, 4])


def test_a_slow_runs_elements_leave_as_they_come(monkeypatch):
    monkeypatch.setattr(bursts, "HOLD_SECONDS", 0)
    assert sent_after_each(RUN, pause=0.01) == (RUN, [1, 2, 3, 4, 5, 6])


def test_closing_the_socket_loses_nothing(monkeypatch):
    monkeypatch.setattr(bursts, "HOLD_SECONDS", 60)
    cut_short = [*RUN[:2], {"type": "websocket.close"}]
    assert sent_after_each(cut_short)[0] == cut_short
