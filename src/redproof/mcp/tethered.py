"""Runs a command of redproof, and interrupts it when standard input closes: then the server is gone."""

import os
import runpy
import signal
import threading


def _interrupt_when_closed(tether: int) -> None:
    os.read(tether, 1)
    os.killpg(0, signal.SIGTERM)


if __name__ == "__main__":
    threading.Thread(target=_interrupt_when_closed, args=[os.dup(0)], daemon=True).start()
    with open(os.devnull) as nothing:
        os.dup2(nothing.fileno(), 0)
    runpy.run_module("redproof", run_name="__main__")
