"""The entry point. Imports decide latency, so each route loads only what it needs."""

import os
import sys


def main() -> None:
    sys.stdout.reconfigure(encoding="utf-8", errors="replace", newline="\n")  # type: ignore[union-attr]
    sys.stderr.reconfigure(encoding="utf-8", errors="replace")  # type: ignore[union-attr]
    try:
        code = _run(sys.argv[1:])
        sys.stdout.flush()
    except BrokenPipeError:
        code = 0
    except KeyboardInterrupt:
        code = 130
    sys.stderr.flush()
    os._exit(code)  # tearing the interpreter down would add several milliseconds to every call


def _run(arguments: list[str]) -> int:
    from mini_trellis.cli.call import Call
    from mini_trellis.cli.dispatch import execute, parse

    call = Call(os.getcwd(), os.environ, sys.stdout.write, sys.stderr.write, sys.stdout.isatty(), sys.stderr.isatty())
    if parsed := parse(arguments):
        return execute(*parsed, call)
    from mini_trellis.cli.app import run_with_typer

    return run_with_typer(arguments, call)
