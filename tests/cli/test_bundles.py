import shutil
import subprocess
import sys

import pytest

PROGRAM = """
import sys
from mini_trellis.cli.bundles import BundleFinder
sys.meta_path.insert(0, BundleFinder("zoo"))
import zoo.keeper
print(zoo.keeper.SAYS, zoo.pens.walrus.__file__)
"""


@pytest.fixture
def zoo(tmp_path):
    (tmp_path / "first/zoo/pens").mkdir(parents=True)
    folder = tmp_path / "first/zoo"
    (folder / "__init__.py").touch()
    (folder / "pens/__init__.py").touch()
    (folder / "keeper.py").write_text("from zoo.pens.walrus import NAME\nSAYS = f'hello-{NAME}'\n")
    (folder / "pens/walrus.py").write_text("NAME = 'tusk'\n")
    return folder


def run(zoo, *flags):
    done = subprocess.run([sys.executable, *flags, "-c", PROGRAM], cwd=zoo.parent, capture_output=True, text=True)
    assert not done.stderr
    said, source = done.stdout.strip().split(" ", 1)
    assert source == str(zoo / "pens" / "walrus.py")
    return said


def test_one_bundle_stands_in_for_every_pyc(zoo):
    assert run(zoo) == "hello-tusk"
    assert [path.name.partition(".")[0] for path in zoo.rglob("*.bundle")] == ["keeper"]
    shutil.rmtree(zoo / "pens/__pycache__")
    assert run(zoo) == "hello-tusk" and not (zoo / "pens/__pycache__").exists()


def test_an_edit_to_any_source_takes_effect(zoo):
    run(zoo)
    (zoo / "pens/walrus.py").write_text("NAME = 'whiskers'\n")
    assert run(zoo) == run(zoo) == "hello-whiskers"


def test_a_copy_of_the_package_runs_its_own_sources(zoo, tmp_path):
    run(zoo)
    copy = shutil.copytree(zoo, tmp_path / "second/zoo")
    (copy / "pens/walrus.py").write_text("NAME = 'whiskers'\n")
    assert run(copy) == "hello-whiskers"


@pytest.mark.parametrize("share", [0, 0.3, 0.9])
def test_a_bundle_that_was_cut_short_is_written_again(zoo, share):
    run(zoo)
    [bundle] = zoo.rglob("*.bundle")
    whole = bundle.read_bytes()
    bundle.write_bytes(whole[: int(len(whole) * share)])
    assert run(zoo) == "hello-tusk" and bundle.stat().st_size > len(whole) * 0.95


def test_no_bundle_is_written_where_bytecode_is_not(zoo):
    run(zoo)
    [bundle] = zoo.rglob("*.bundle")
    bundle.unlink()
    assert run(zoo, "-B") == "hello-tusk" and not bundle.exists()
