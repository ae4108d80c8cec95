"""Warm starts: redproof and its pytest parents as forks of interpreters that have their imports behind them.

Importing takes over half of a small check, and the suite makes about a thousand. A fork runs the same code, with the
caller's arguments, environment, folder and streams. `pytest --cold` turns all of this off.

    client.py   stands in for the process: it hands over its streams, waits, and exits as the fork did
    server.py   imports once, and forks for each client
"""

import contextlib
import os
import shutil
import socket
import subprocess
import sys
import tempfile
from pathlib import Path

from support.warm import client

HERE = Path(__file__).parent
REDPROOF = (sys.executable, "-S", client.__file__)  # in place of `python -m redproof`
HASH_SEEDS = ("1", "2", "3")  # those of a check's three attempts


@contextlib.contextmanager
def servers(python, site_packages, environment):
    """Serve redproof, and the parents that it starts with `python`. Yields the variable that leads clients here."""
    shutil.copy(client.__file__, site_packages / "warm_client.py")
    (site_packages / "warm_client.pth").write_text("import warm_client; warm_client.stand_in_for_a_parent()\n")
    with contextlib.ExitStack() as cleanup:
        folder = cleanup.enter_context(tempfile.TemporaryDirectory())  # short, as a socket's path must be
        _start(cleanup, folder, "redproof", sys.executable, environment)
        for seed in HASH_SEEDS:
            _start(
                cleanup,
                folder,
                "pytest",
                python,
                environment | {"PYTHONHASHSEED": seed, "PYTHONDONTWRITEBYTECODE": "1"},
            )
        yield {client.VARIABLE: folder}


def _start(cleanup, folder, program, python, environment):
    """The server ends when its standard input closes, so it never outlives this process."""
    with socket.socket(socket.AF_UNIX) as listener:
        listener.bind(os.path.join(folder, client.server_name(program, environment)))
        listener.listen(64)
        command = [python, "-P", HERE / "server.py", program, str(listener.fileno())]
        server = subprocess.Popen(
            command, stdin=subprocess.PIPE, env=environment, pass_fds=[listener.fileno()], start_new_session=True
        )
    cleanup.enter_context(server)
