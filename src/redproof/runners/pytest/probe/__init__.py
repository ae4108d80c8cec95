"""The probe: the part of redproof that runs inside the project's interpreter.

That interpreter may be as old as Python 3.9 with pytest 7, and has none of redproof's dependencies. So the probe uses
only the standard library and pytest. `boot/` loads it as the package `_redproof_probe`.

In a check, it runs in these processes, each started by the one above it:

    parent     imports pytest once, then forks for each request                   parent.py
    keeper     waits for one session, then ends whatever that left running        keeper.py
    session    runs pytest on one side                                            session.py
    child      any Python process that a test starts                              boot/sitecustomize.py, side.py

redproof describes a session in a job file (job.py), and the probe answers in a file of events (events.py).
For `redproof test`, `plugin/` loads recorder.py into the user's own pytest session instead.
"""
