"""Makes Python import from a job's worktree what it would have imported from the project.

An editable install can be a `.pth` file, an egg-link, a finder or a link, in any site or venv. Each of them ends in a
path below the project, so that is what this looks at. Python loads it at its start, because it is on PYTHONPATH.
"""

from __future__ import annotations

import os
import sys
from importlib import import_module
from importlib.machinery import ModuleSpec
from importlib.util import spec_from_file_location

# The module `typing` would slow the start of every program.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from types import ModuleType

HERE = os.path.dirname(__file__)
with open(os.path.join(HERE, "folders"), "rb") as folders:
    PROJECT, WORKTREE = (os.fsdecode(name) + os.sep for name in folders.read().split(b"\0"))
# A venv or a whole Python may lie in the project, and is none of its source.
PREFIXES = tuple(os.path.realpath(prefix) + os.sep for prefix in (sys.prefix, sys.base_prefix))
LEFT_ALONE = (WORKTREE, *(prefix for prefix in PREFIXES if not PROJECT.startswith(prefix)))


def counterpart(path: str) -> str | None:
    """The same place in the worktree, if the path leads into the project's source."""
    real = os.path.realpath(path) + os.sep
    if not real.startswith(PROJECT) or real.startswith(LEFT_ALONE):
        return None
    below = real[len(PROJECT) :]
    if {"site-packages", "dist-packages"} & set(below.split(os.sep)):
        return None
    return os.path.normpath(WORKTREE + below)


def moved(folder: str) -> str:
    there = counterpart(folder)
    return there if there and os.path.exists(there) else folder


class WorktreeFinder:
    """Asks the other finders, and corrects an answer that lies in the project."""

    @classmethod
    def find_spec(cls, name: str, path: Sequence[str] | None, target: ModuleType | None = None) -> ModuleSpec | None:
        path = path and [moved(folder) for folder in path]
        for finder in sys.meta_path[sys.meta_path.index(cls) + 1 :]:
            spec = finder.find_spec(name, path, target) if hasattr(finder, "find_spec") else None
            if spec is None:
                continue
            there = counterpart(spec.origin) if spec.has_location and spec.origin else None
            if there is None:
                return spec
            # To fall back on the project's copy would hide that a task has deleted or renamed the module.
            if not os.path.exists(there):
                raise ModuleNotFoundError(f"No module named {name!r}: this worktree has no {there}", name=name)
            return spec_from_file_location(name, there)
        return None


sys.path[:] = [moved(folder) for folder in sys.path if folder != HERE]
sys.meta_path.insert(0, WorktreeFinder)

# This file has hidden any other of its name, such as the one that a distribution brings.
own = sys.modules.pop("sitecustomize")
try:
    import_module("sitecustomize")
except ModuleNotFoundError as error:
    if error.name != "sitecustomize":
        raise
finally:
    sys.modules.setdefault("sitecustomize", own)
