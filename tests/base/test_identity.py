"""Which folders are one project, as repositories are moved, cloned, copied and replaced."""

import shutil
import time

import pytest

from mini_trellis.base.environment import Environment
from mini_trellis.base.files import digest
from mini_trellis.base.identity.observing import normal_origin
from mini_trellis.base.identity.projects import Projects
from mini_trellis.recall.core.corpus import Corpus

URL = "https://example.com/dev/shop.git"


@pytest.fixture(autouse=True)
def first_commit(machine):
    machine.write("README.md", "# Shop\n")
    machine.git("add", ".")
    machine.git("commit", "-qm", "Start")


def projects(machine):
    return Projects(Environment(machine.variables))


def folders(machine, name):
    root = str(machine.home / name)
    found = Corpus(root, Environment(machine.variables)).folders(root)
    return {folder[len(str(machine.home)) + 1 :].replace("\\", "/") for folder in found}


def clone(machine, name, origin):
    machine.git("clone", "-q", machine.project, machine.home / name)
    change = ["set-url", "origin", origin] if origin else ["remove", "origin"]
    machine.git("remote", *change, cwd=machine.home / name)
    folders(machine, name)


def test_a_project_keeps_each_name_that_it_has_had(machine):
    for old, new in [("shop", "store"), ("store", "market")]:
        folders(machine, old)
        (machine.home / old).rename(machine.home / new)
    assert folders(machine, "market/api") == {"shop/api", "store/api", "market/api"}


def test_clones_of_one_remote_are_one_project_until_the_remote_changes(machine):
    clone(machine, "one", URL)
    clone(machine, "two", "git@example.com:dev/Shop")
    assert folders(machine, "one") == folders(machine, "two") == {"one", "two"}
    machine.git("remote", "set-url", "origin", "https://example.com/dev/other", cwd=machine.home / "two")
    assert folders(machine, "one") == {"one"}


def test_a_deleted_clone_still_belongs_to_the_project(machine):
    clone(machine, "one", URL)
    (machine.home / "one").rename(machine.folder / "bin")
    clone(machine, "two", URL)
    assert folders(machine, "two") == {"one", "two"}


def test_a_clone_of_a_checkout_joins_it_but_not_its_other_clones(machine):
    clone(machine, "one", machine.project)
    clone(machine, "two", machine.project)
    assert folders(machine, "one") == {"one", "shop"}
    assert folders(machine, "shop") == {"one", "two", "shop"}


def test_a_shared_name_or_first_commit_joins_nothing(machine):
    folders(machine, "shop")
    clone(machine, "a/shop", None)
    clone(machine, "b/shop", URL)
    shutil.copytree(machine.project, machine.home / "copy")
    machine.project.rename(machine.folder / "bin")
    for name in ("a/shop", "b/shop", "copy"):
        assert folders(machine, name) == {name}


@pytest.mark.parametrize("claimed", [URL, "../shop"])
def test_a_stranger_cannot_join_by_naming_the_remote(machine, claimed):
    machine.git("remote", "add", "origin", URL)
    folders(machine, "shop")
    machine.git("init", "-q", stranger := machine.home / "download")
    machine.git("commit", "-q", "--allow-empty", "-m", "Other", cwd=stranger)
    machine.git("remote", "add", "origin", claimed, cwd=stranger)
    assert (folders(machine, "download"), folders(machine, "shop")) == ({"download"}, {"shop"})


def test_a_folder_that_another_project_takes_over_is_divided_by_time(machine):
    folders(machine, "shop")
    before = time.time()
    machine.project.rename(machine.home / "store")
    machine.git("init", "-q", machine.project, cwd=machine.home)
    assert folders(machine, "store") == {"store", "shop#earlier-1"}
    assert folders(machine, "shop") == {"shop"}
    place = str(machine.project / "api")
    assert projects(machine).filed_under(place, before - 1) == str(machine.home / "shop#earlier-1/api")
    assert projects(machine).filed_under(place, time.time()) == place


@pytest.mark.parametrize("how", ["restored", "cloned again", "new .git"])
def test_a_folder_stays_the_same_project(machine, how):
    clone(machine, "one", URL if how == "cloned again" else None)
    one, aside = machine.home / "one", machine.folder / "aside"
    (one / ".git" if how == "new .git" else one).rename(aside)
    if how == "restored":
        shutil.copytree(aside, one)
    elif how == "cloned again":
        machine.git("clone", "-q", machine.project, one)
        machine.git("remote", "set-url", "origin", URL, cwd=one)
    else:
        machine.git("init", "-q", one)
    assert folders(machine, "one") == {"one"} and not projects(machine).takeovers()


def test_a_folder_without_git_follows_a_moved_home(machine):
    (machine.home / "notes").mkdir()
    folders(machine, "notes")
    moved = machine.home.rename(machine.folder / "moved")
    environment = Environment({"HOME": str(moved), "USERPROFILE": str(moved)})
    assert Projects(environment).folders(str(moved / "notes")) == [str(moved / "notes"), str(machine.home / "notes")]


@pytest.mark.parametrize("asked", ["shop", "gone"])
def test_the_worktrees_that_version_1_noted_are_still_known(machine, asked):
    name = digest(str(machine.project / ".git"))
    trees = f"{machine.home / 'gone'}\n{machine.project}\n"
    machine.write(machine.home / ".local/share/mini-trellis/worktrees" / name, trees)
    assert folders(machine, asked) == {"shop", "gone"}


def test_nothing_is_noted_twice_and_a_torn_line_costs_only_itself(machine):
    clone(machine, "one", "https://dev:hunter2secret@example.com/dev/shop")
    notes = machine.home / ".local/share/mini-trellis/projects.jsonl"
    notes.write_text(notes.read_text() + '\n{"version": 1, "folder": "', encoding="utf-8")
    clone(machine, "two", URL)
    before = notes.read_text()
    assert folders(machine, "one") == folders(machine, "two") == {"one", "two"}
    assert notes.read_text() == before and "hunter2" not in before


@pytest.mark.parametrize(
    "url",
    ["git@example.com:dev/shop.git", "ssh://git@Example.com:2222/dev/shop/", ' "https://a:b@example.com/dev/shop"'],
)
def test_a_remote_has_one_spelling(url):
    assert normal_origin(url, "/") == "example.com/dev/shop"
