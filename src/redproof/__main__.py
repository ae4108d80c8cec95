"""The entry point. It imports nothing else first, so that an early Ctrl-C ends as a later one does."""

import sys


def launch() -> None:
    try:
        from redproof.cli.main import main

        main()
    except KeyboardInterrupt:
        print("redproof: interrupted. The repository is as it was; run the command again.", file=sys.stderr)
        sys.exit(2)


if __name__ == "__main__":
    launch()
