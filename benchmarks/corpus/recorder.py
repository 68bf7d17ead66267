"""What every agent's format must be able to write down."""

import random
import time
from abc import ABC, abstractmethod
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import orjson

Json = dict[str, Any]


@dataclass(frozen=True)
class Identity:
    agent: str
    id: str
    cwd: str
    started: float
    parent: str | None = None


def iso(seconds: float) -> str:
    return time.strftime("%Y-%m-%dT%H:%M:%S.000Z", time.gmtime(seconds))


class Recorder(ABC):
    """Collects one session. `begin` starts a new one and `resume` continues a saved one; `save` then writes."""

    def __init__(self, home: Path, session: Identity, rng: random.Random) -> None:
        self.home = home
        self.session = session
        self.rng = rng
        self.now = session.started
        self.size = 0

    @staticmethod
    def native_id(uuid: str, sub_agent: bool) -> str:
        return uuid

    @property
    @abstractmethod
    def path(self) -> Path: ...

    @abstractmethod
    def begin(self, title: str, instructions: str) -> None: ...

    @abstractmethod
    def resume(self) -> None: ...

    @abstractmethod
    def say(self, role: str, text: str) -> None: ...

    @abstractmethod
    def think(self, text: str) -> None: ...

    @abstractmethod
    def shell(self, command: str, output: str, failed: bool) -> None: ...

    @abstractmethod
    def edit(self, path: str, old: str, new: str) -> None: ...

    @abstractmethod
    def save(self) -> None: ...

    def read(self, path: str, text: str) -> None:
        self.shell(f"cat {path}", text, False)

    def token(self, prefix: str = "") -> str:
        return f"{prefix}{self.rng.getrandbits(96):024x}"

    def encode(self, record: Json) -> bytes:
        """Count a record towards the session's size, and let a moment pass."""
        data = orjson.dumps(record)
        self.size += len(data) + 1
        self.now += 2
        return data


def uuid(rng: random.Random) -> str:
    digits = f"{rng.getrandbits(128):032x}"
    return f"{digits[:8]}-{digits[8:12]}-4{digits[13:16]}-a{digits[17:20]}-{digits[20:]}"
