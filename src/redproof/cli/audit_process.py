"""The process in which an audit checks commits, one after another.

Each line on stdin is an order in JSON, and is answered by a line on stdout. When stdin closes, the process ends its
tests and itself, so they stop also if the audit or the Dask worker is killed.
"""

import contextlib
import gc
import json
import os
import queue
import signal
import threading
import traceback
from typing import BinaryIO

import msgspec

from redproof.cli.errors import explain
from redproof.model.audit import AuditError, CommitOutcome, PlacedOrder
from redproof.model.trace import Trace
from redproof.report.documents import as_json, from_json
from redproof.report.redaction import redacted
from redproof.runners.registry import keeping_processes
from redproof.storage.scratch import scratch_folder
from redproof.system import signals
from redproof.workflows.audit import one_commit
from redproof.workflows.audit.replay import NoTask, replayed_task


def carry_out(placed: PlacedOrder) -> CommitOutcome:
    """What is sent back is redacted here, as only this machine knows its own secrets."""
    order, outcome = placed.order, CommitOutcome(trace=placed.order.known_trace)
    try:
        with one_commit.request_for(placed) as request:
            if order.only_find_runners:
                one_commit.require_runners(request)
                return outcome
            if order.known_trace:
                trace = from_json(order.known_trace, Trace)
            else:
                trace = one_commit.check_commit(request, has_own_environment=order.environment is not None)
                outcome.trace = as_json(redacted(trace)) + "\n"
            outcome.met_contention = one_commit.met_contention(trace)
            if order.wants_task and trace.verdict == "proven":
                outcome.task = replayed_task(request, trace)
    except NoTask as reason:
        outcome.why_no_task = str(reason)
    except Exception as error:
        if os.environ.get("REDPROOF_DEBUG"):
            traceback.print_exception(error)
        outcome.error = redacted(AuditError.of(explain(error)))
    return outcome


def _take_standard_streams() -> tuple[BinaryIO, BinaryIO]:
    """Private copies of stdin and stdout, so that nothing which a check starts can read or write them."""
    orders, answers = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    nothing = os.open(os.devnull, os.O_RDWR)
    os.dup2(nothing, 0)
    os.dup2(nothing, 1)
    return orders, answers


def main() -> None:
    gc.set_threshold(100_000)  # parsing makes many objects and little garbage
    signals.catch()
    orders, answers = _take_standard_streams()
    lines: queue.SimpleQueue[bytes] = queue.SimpleQueue()
    main_thread = threading.get_ident()

    def listen() -> None:
        for line in orders:
            lines.put(line)
        signal.pthread_kill(main_thread, signal.SIGTERM)

    with contextlib.suppress(KeyboardInterrupt, BrokenPipeError), scratch_folder() as folder, keeping_processes(folder):
        threading.Thread(target=listen, daemon=True).start()
        signals.start_raising()
        while True:
            outcome = carry_out(from_json(lines.get().decode(), PlacedOrder))
            signals.raise_if_received()  # an outcome that was cut short is not sent
            answers.write(json.dumps(msgspec.to_builtins(outcome)).encode() + b"\n")
            answers.flush()
    os._exit(0)  # the check has cleaned up, and an unsent answer must not be flushed


if __name__ == "__main__":
    main()
