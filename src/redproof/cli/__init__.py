"""The command line: parse, call one workflow, show its result. Commands import their work late, to start fast."""
