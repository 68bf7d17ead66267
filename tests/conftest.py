"""Every test runs under a scratch home and a clean environment, so none can see a real agent's folders."""

import os

import pytest

from tests.support import Machine


@pytest.fixture(autouse=True)
def machine(tmp_path, monkeypatch):
    machine = Machine(tmp_path.resolve())
    for name in list(os.environ):
        if not name.startswith("PYTEST_"):
            monkeypatch.delenv(name)
    for name, value in machine.variables.items():
        monkeypatch.setenv(name, value)
    monkeypatch.chdir(machine.project)
    return machine


@pytest.fixture
def memory(machine):
    return machine.memory()


@pytest.fixture
def find(memory):
    """The hits for a query, through the API."""
    return lambda query, **options: memory.recall(query, **options)["hits"]
