"""What goes wrong: kills, stops and damage. Only processes and files of the soak test itself are touched."""

import os
import random
import shutil
import signal
from contextlib import suppress

from benchmarks.endurance.stage import Stage

_ROLES = ("recall", "recall", "recall", "index", "index", "Memory")
_DAMAGE_SECONDS = 15


def keep_watching(stage: Stage, rng: random.Random) -> None:
    """After each death there is a while with no watcher."""
    while not stage.over.is_set():
        watcher = stage.mem("watcher", "watch")
        stage.check_exit(watcher, watcher.process.communicate()[1])
        stage.over.wait(rng.uniform(4, 12))


def keep_indexing(stage: Stage, rng: random.Random) -> None:
    while not stage.over.wait(rng.uniform(2, 6)):
        actor = stage.mem("index", "index", *["--rebuild"] * (rng.random() < 0.15))
        if stage.check_exit(actor, actor.process.communicate()[1]):
            stage.count("upkeep", "mem index")


def harm_callers(stage: Stage, rng: random.Random) -> None:
    while not stage.over.wait(rng.uniform(0.1, 0.8)):
        _harm(stage, rng, rng.choice(_ROLES), kill_share=0.6)


def harm_watcher(stage: Stage, rng: random.Random) -> None:
    """Seldom, so that it lives long enough for a leak to show."""
    while not stage.over.wait(rng.uniform(5, 25)):
        _harm(stage, rng, "watcher", kill_share=0.35)


def damage_cache(stage: Stage, rng: random.Random) -> None:
    while not stage.over.wait(rng.uniform(0.5, 1.5) * _DAMAGE_SECONDS):
        files = [file for file in stage.home.cache.glob("mini-trellis/index-*/*/*/*") if file.name[0] != "."]
        if not files or rng.random() < 0.4:
            stage.mishap("damage", "cache deleted")
            shutil.rmtree(stage.home.cache, ignore_errors=True)
            continue
        with suppress(FileNotFoundError):  # a merge may have removed it
            file = rng.choice(files)
            os.truncate(file, rng.randrange(file.stat().st_size + 1))
            stage.mishap("damage", f"{file.suffix} file truncated")


def _harm(stage: Stage, rng: random.Random, role: str, kill_share: float) -> None:
    if not (actors := stage.running(role)) or (role == "Memory" and rng.random() < 0.7):
        return
    actor = rng.choice(actors)
    if rng.random() < kill_share:
        actor.killed = True
        actor.process.kill()
        stage.mishap("kills", role)
        return
    actor.stops += 1
    actor.process.send_signal(signal.SIGSTOP)
    stage.mishap("stops", role)
    stage.over.wait(rng.uniform(0.3, 3))
    actor.stops += 1
    actor.process.send_signal(signal.SIGCONT)
