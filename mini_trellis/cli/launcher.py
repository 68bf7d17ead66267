"""The entry point. Imports decide latency, so each route loads only what it needs."""

import os
import sys

from mini_trellis import __version__
from mini_trellis.cli.watcher.client import SERVED, ask

_LONG_LIVED = ("mcp", "watch", "browse")
_INVALID_ARGUMENT = 22
_M_MMAP_THRESHOLD = -3


def main() -> None:
    if sys.getfilesystemencoding() == "ascii":  # Arguments and file names are UTF-8 even in such a locale.
        os.execv(sys.executable, [sys.executable, "-P", "-X", "utf8", "-m", "mini_trellis", *sys.argv[1:]])
    sys.stdout, sys.stderr = (stream or open(os.devnull, "w") for stream in (sys.stdout, sys.stderr))  # noqa: SIM115
    sys.stdout.reconfigure(encoding="utf-8", errors="replace", newline="\n")  # type: ignore[union-attr]
    sys.stderr.reconfigure(encoding="utf-8", errors="replace")  # type: ignore[union-attr]
    try:
        code = _run(sys.argv[1:])
        _write_out("", flush=True)
    except BrokenPipeError:
        code = 0
    except OSError as error:
        sys.stderr.write(f"Error: {error}\n")
        code = int(sys.argv[1:2] != ["hook"])
    except KeyboardInterrupt:
        code = 130
    sys.stderr.flush()
    os._exit(code)  # Tearing the interpreter down would add several milliseconds to every call.


def _write_out(text: str, flush: bool = False) -> None:
    """Writes to stdout. A pipe that its reader has closed raises `BrokenPipeError`, on Windows too."""
    try:
        sys.stdout.write(text)
        if flush:
            sys.stdout.flush()
    except OSError as error:
        if sys.platform == "win32" and error.errno == _INVALID_ARGUMENT:
            raise BrokenPipeError from error
        raise


def _run(arguments: list[str]) -> int:
    """Offers a command to the watcher, or else runs it in this process."""
    try:
        cwd = os.getcwd()
    except FileNotFoundError:  # A removed worktree still has its history.
        cwd = os.environ.get("PWD", os.sep)
    if arguments == ["--version"]:  # Typer would first import every command.
        _write_out(f"{__version__}\n")
        return 0
    if arguments[:1] == ["hook"] and "--help" not in arguments:
        from mini_trellis.cli.hook_entry import ask_watcher, with_event

        answer = ask_watcher(arguments := with_event(arguments[1:]), cwd)
    else:
        answer = ask(arguments, cwd) if " ".join(arguments[:2]) in SERVED else None
    if answer:
        code, out, err = answer
        sys.stderr.write(err)
        _write_out(out)
        return code
    return _run_here(arguments, cwd)


def _tune_memory(command: str) -> None:
    """Makes a short command collect garbage less often, and a long one give memory back."""
    if command not in _LONG_LIVED:
        import gc

        gc.freeze()
        gc.set_threshold(200_000)  # Collecting during imports and indexing finds next to nothing.
    if command in (*_LONG_LIVED, "index") and sys.platform == "linux":
        import ctypes

        # glibc would keep a freed Tantivy heap for each of its threads. A fixed mmap threshold hands them back.
        if mallopt := getattr(ctypes.CDLL(None), "mallopt", None):
            mallopt(_M_MMAP_THRESHOLD, 1 << 20)


def _run_here(arguments: list[str], cwd: str) -> int:
    _tune_memory(" ".join(arguments[:2]).removeprefix("mem ").partition(" ")[0])
    from mini_trellis.cli.bundles import BundleFinder

    sys.meta_path.insert(0, BundleFinder("mini_trellis"))
    from mini_trellis.cli.context import Call
    from mini_trellis.cli.fast_parser import execute, parse

    call = Call(cwd, os.environ, _write_out, sys.stderr.write, sys.stdout.isatty(), sys.stderr.isatty())
    if parsed := parse(arguments):
        return execute(*parsed, call)
    from mini_trellis.cli.typer_app import run_with_typer

    return run_with_typer(arguments, call)
