"""Says which folders are one project: its checkouts, their paths under an earlier home, and what it has adopted."""

import os
from collections.abc import Callable
from functools import cached_property

from mini_trellis.base.environment import Environment
from mini_trellis.base.identity.checkouts import Checkout, Checkouts
from mini_trellis.base.identity.observing import normal_origin
from mini_trellis.base.identity.sightings import Sighting, Sightings
from mini_trellis.base.paths import is_within


class Projects:
    """What is known of all projects' folders, for the length of one call. Only `adopt` saves by itself."""

    def __init__(self, environment: Environment) -> None:
        self._home = os.path.realpath(environment.home)
        self.sightings = Sightings(environment)
        self._checkouts = Checkouts(self.sightings, environment)

    def folders(self, root: str) -> list[str]:
        """Lists every folder that a project has had. `root` itself comes first."""
        folders = self._in_every_checkout(root)
        adoptions = self.adoptions()
        for folder in folders:  # The list grows, because an adopted project may have adopted another.
            for adopted in [old for old, new in adoptions.items() if new == folder and old not in folders]:
                folders += [each for each in self._in_every_checkout(adopted) if each not in folders]
        return folders

    def main_folder(self, root: str) -> str:
        """Gives the project's folder in its repository's main checkout. A worktree that has none stands for itself."""
        here = self._checkouts.containing(root)
        for name, other, _ in self._checkouts.of_repository(here.last) if here and here.last.is_worktree else ():
            if here and not other.is_worktree and os.path.isdir(name):
                return name + root[len(here.name) :]
        return root

    def adoptions(self) -> dict[str, str]:
        """Maps each adopted folder to the project that it was given to."""
        latest = {each.folder: each.adopted_by for each in self.sightings.having("adopted_by")}
        return {old: new for old, new in latest.items() if old != new}

    def adopt(self, folder: str, root: str) -> bool:
        """Gives a folder's history to a project, or back to the folder itself. Tells whether that was saved."""
        self.sightings.add(Sighting(folder, adopted_by=root))
        return self.sightings.save()

    def note(self, place: str, remote: str | None = None) -> None:
        """Notes the repository that a session ran in. If its folder is gone, the remote that it recorded must do."""
        if checkout := self._checkouts.containing(place):
            self._checkouts.of_repository(checkout.last)
        elif remote and "\0" not in remote and not os.path.exists(place):
            self._checkouts.note_gone(Sighting(place, origin=normal_origin(remote, place), is_worktree=True))

    def takeovers(self) -> list[tuple[float, str]]:
        """Lists when a project took a folder over from another, and which folder, oldest first."""
        return sorted({(each.since, each.folder) for each in self.sightings.having("since")})

    def filed_under(self, place: str, began: float) -> str:
        """Gives the name for a session's folder, which is another if an earlier project had that folder then."""
        for since, folder in self.takeovers():
            if began < since and is_within(place, folder):
                earlier = [each.name for each in self._checkouts.holders(folder) if each.last.since < since]
                return earlier[-1] + place[len(folder) :] if earlier else place
        return place

    def is_named(self, place: str, names: Callable[[str], bool]) -> bool:
        """Tells whether a rule about folders, such as an exclusion, names a place or its project elsewhere.

        A rule about a worktree leaves its repository. One about a clone's parent, such as `/tmp`, leaves other clones.
        """
        adopters = [new + place[len(old) :] for old, new in self.adoptions().items() if is_within(place, old)]
        for folder in (place, *adopters):
            aliases = [folder]
            if here := self._checkouts.containing(folder):
                aliases += [
                    other.folder + folder[len(here.name) :]
                    for name, other, is_clone in self._checkouts.of_project(here.last)
                    if name == here.name
                    or not (other.is_worktree or (is_clone and names(os.path.dirname(other.folder))))
                ]
            if any(names(each) for alias in aliases for each in (alias, *self._in_other_homes(alias))):
                return True
        return False

    def is_orphaned(self, place: str, root: str) -> bool:
        """Tells whether a folder is gone, and could have been this project for all that we know."""
        if os.path.exists(place) or any(is_within(place, old) for old in self.adoptions()):
            return False
        theirs, ours = self._checkouts.containing(place), self._checkouts.containing(root)
        if theirs and ours and theirs.last.origin and ours.last.origin:
            return False
        checkouts = self._checkouts.of_project(theirs.last) if theirs else []
        return not any(os.path.exists(each.name) for each in checkouts)

    def _in_every_checkout(self, root: str) -> list[str]:
        here = self._checkouts.containing(root)
        others = [each.name + root[len(here.name) :] for each in self._checkouts.of_project(here.last)] if here else []
        folders = [root, *sorted(others)]
        moved = [old for folder in folders for old in self._in_other_homes(folder)]
        return list(dict.fromkeys(folders + [old for old in moved if not self._held_another(old, here)]))

    def _in_other_homes(self, folder: str) -> list[str]:
        """Gives a folder's path under each other name that the home folder has had."""
        gone = self._earlier_homes
        inside = next((home for home in (self._home, *gone) if is_within(folder, home)), None) if gone else None
        return [home + folder[len(inside) :] for home in (self._home, *gone) if home != inside] if inside else []

    @cached_property
    def _earlier_homes(self) -> list[str]:
        homes = [each.folder for each in self.sightings.having("is_home")]
        if self._home not in homes:
            self.sightings.add(Sighting(self._home, is_home=True))
        return [home for home in homes if home != self._home and not os.path.exists(home)]

    def _held_another(self, folder: str, ours: Checkout | None) -> bool:
        """Tells whether we saw a repository in a folder that is neither a copy nor a clone of ours."""
        theirs = self._checkouts.containing(folder)
        if not theirs or not ours or theirs.last.created == ours.last.created:
            return False
        return not theirs.last.origin or theirs.last.origin != ours.last.origin
