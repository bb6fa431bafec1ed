"""Lets several threads use one courier, which makes one call at a time. Their requests travel in the same call."""

import queue
from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from typing import NamedTuple, TypeVar

from ..model.grouping import grouped
from .couriers import Reply, Request

# Calls the module `supervisor` on the named host, and returns its reply. It raises Problem if there is none.
Ask = Callable[[str, Request], Reply]
T = TypeVar("T")


class Call(NamedTuple):
    host: str
    request: Request
    reply: Future[Reply]


def _send(ask: Ask, calls: list[Call]) -> None:
    first, *others = calls
    try:
        reply = ask(first.host, first.request | {"beside": [one.request for one in others]})
    # Each thread raises it again.
    except Exception as error:
        for call in calls:
            call.reply.set_exception(error)
        return
    # A reply that is about the host holds for all.
    for call, own in zip(calls, [reply, *reply.get("beside", [reply] * len(others))], strict=True):
        call.reply.set_result(own)


def bundled(ask: Ask, steps: Sequence[Callable[[Ask], T]]) -> list[T]:
    """Takes the steps at once. A request is sent when every step has made one, or has ended."""
    calls = queue.SimpleQueue[Call | None]()

    def wait_in_line(host: str, request: Request) -> Reply:
        calls.put(call := Call(host, request, Future()))
        return call.reply.result()

    with ThreadPoolExecutor(len(steps)) as pool:
        taken, going = [pool.submit(step, wait_in_line) for step in steps], len(steps)
        for step in taken:
            step.add_done_callback(lambda _: calls.put(None))
        while waiting := [call for _ in range(going) if (call := calls.get())]:
            going = len(waiting)
            for same in grouped(waiting, lambda call: (call.host, call.request["verb"])).values():
                _send(ask, same)
    return [step.result() for step in taken]
