"""Runs a command of redproof, and interrupts it when standard input closes: then the server is gone."""

import os
import runpy

from redproof.system.process import terminate_group, when_pipe_closes

if __name__ == "__main__":
    when_pipe_closes(os.dup(0), lambda: terminate_group(os.getpgrp()))
    # The command, and whatever it starts, must not wait for input from the server's pipe.
    with open(os.devnull) as nothing:
        os.dup2(nothing.fileno(), 0)
    runpy.run_module("redproof", run_name="__main__")
