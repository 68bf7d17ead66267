"""Imports our modules from bundles of bytecode, which saves a tenth of a call that has no watcher.

Finding, opening and decoding a `.pyc` for each of 140 modules takes about as long as running them. A *bundle* is one
file with the code of a module and of all those of ours that it imported. It lies beside that module's `.pyc`, is
written only where a `.pyc` would be, and is passed over once any of its sources has changed.
"""

import marshal
import os
import sys
from collections.abc import Sequence
from contextlib import suppress
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from importlib.util import cache_from_source
from types import CodeType, ModuleType

from mini_trellis.base.files import open_regular, write_atomically

_PACKAGE_FILE = f"{os.sep}__init__.py"

# By each module's name: its code, and the version of its source.
Bundle = dict[str, tuple[CodeType, list[int]]]


class BundleFinder:
    """An entry for `sys.meta_path` that finds the modules below a package."""

    def __init__(self, package: str) -> None:
        self.known: Bundle = {}
        self.growing: Bundle | None = None  # The bundle that is made while a module without one runs.
        self._prefix = f"{package}."

    def find_spec(self, name: str, folders: Sequence[str] | None, target: object = None) -> ModuleSpec | None:
        if not name.startswith(self._prefix):
            return None
        if name in self.known:
            source = self.known[name][0].co_filename
        elif (usual := PathFinder.find_spec(name, folders)) and isinstance(usual.loader, SourceFileLoader):
            source = usual.loader.path
            self.known |= _read(source)
        else:
            return usual
        spec = ModuleSpec(name, _BundleLoader(name, source, self), origin=source)
        spec.has_location = True
        if source.endswith(_PACKAGE_FILE):
            spec.submodule_search_locations = [source.removesuffix(_PACKAGE_FILE)]
        return spec


class _BundleLoader(SourceFileLoader):
    def __init__(self, name: str, source: str, finder: BundleFinder) -> None:
        super().__init__(name, source)
        self._finder = finder

    def exec_module(self, module: ModuleType) -> None:
        """Runs a module. If it was in no bundle, it starts one, which is saved when it has run."""
        finder = self._finder
        if self.name in finder.known or finder.growing is not None:
            return self._run(module)
        bundle: Bundle = {}
        finder.growing = bundle
        try:
            self._run(module)
        finally:
            finder.growing = None
        return _write(self.path, bundle)

    def _run(self, module: ModuleType) -> None:
        code, version = self._finder.known.get(self.name) or self._load_as_usual()
        if (growing := self._finder.growing) is not None:
            growing[self.name] = code, version
        exec(code, module.__dict__)

    def _load_as_usual(self) -> tuple[CodeType, list[int]]:
        version = _version_of(self.path)  # It is taken first, so that an edit just now is noticed next time.
        code = self.get_code(self.name)
        assert code
        return code, version


def _read(source: str) -> Bundle:
    """Returns the bundle of a module, or an empty one if it is missing, damaged or out of date."""
    with suppress(OSError, EOFError, ValueError, TypeError), open_regular(_bundle_path(source)) as file:
        if file.readline() == _heading(source):
            bundle: Bundle = marshal.loads(file.read())
            if all(_version_of(code.co_filename) == version for code, version in bundle.values()):
                return bundle
    return {}


def _write(source: str, bundle: Bundle) -> None:
    path = _bundle_path(source)
    if not sys.dont_write_bytecode and os.access(os.path.dirname(path), os.W_OK):
        with suppress(OSError):
            write_atomically(path, [_heading(source), marshal.dumps(bundle)], private=False)


def _heading(source: str) -> bytes:
    """Names the Python and the place that a bundle is for. In a copy of the package, it would run the original."""
    return f"{sys.version!a} {source!a}\n".encode()


def _bundle_path(source: str) -> str:
    return cache_from_source(source).removesuffix(".pyc") + ".bundle"


def _version_of(source: str) -> list[int]:
    status = os.stat(source)
    return [status.st_mtime_ns, status.st_size]
