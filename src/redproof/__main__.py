"""The entry point. It catches signals before any other import, so that an early one ends as a later one does."""

import sys


def launch() -> None:
    try:
        from redproof.system import signals

        signals.catch()
        from redproof.cli.main import main
    except KeyboardInterrupt:  # it came before `catch`
        print("redproof: interrupted. The repository is as it was; run the command again.", file=sys.stderr)
        sys.exit(2)
    main()


if __name__ == "__main__":
    launch()
