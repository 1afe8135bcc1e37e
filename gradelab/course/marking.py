"""What the Python that marks an answer has. A handout carries this, so that a student is told at home."""

import re
import sys
import tomllib
from collections.abc import Iterable
from pathlib import Path

import msgspec

from gradelab.support.errors import InputError
from gradelab.support.text import decode

MARKING = "marking.json"
ALWAYS_THERE = ("numpy", "matplotlib")
# By the Python that brought it, how a line looks that older ones cannot parse.
NEWER_SYNTAX = {
    (3, 12): r"""^\s*(?:(?:async )?def|class) +\w+\[|^\s*type +\w+(?:\[.*\])? *="""  # Type parameters.
    r"""|\bf(["'])[^"'\n]*\{[^{}\n]*(?:\1|\\).*\}""",  # Its own quote or a backslash in an f-string's braces.
    (3, 14): r"^\s*except +[\w.]+ *,",
}


class Marking(msgspec.Struct, frozen=True):
    python: tuple[int, int]
    packages: list[str]  # Those that are meant for answers, to name in advice.
    modules: frozenset[str]  # Every top-level module that can be imported, the standard library included.
    data: dict[str, int] = {}  # The CRC-32 of each file that was handed out in data/, by path.

    def to_json(self) -> bytes:
        return msgspec.json.encode(self, order="deterministic")


def read_marking(root: Path) -> Marking | None:
    """None outside a handout."""
    path = root / MARKING
    try:
        return msgspec.json.decode(path.read_bytes(), type=Marking) if path.is_file() else None
    except msgspec.DecodeError as error:
        raise InputError(f"{path} is damaged. Copy it from the handout again.") from error


def looks_newer(line: str, python: tuple[int, int]) -> bool:
    """Whether a line seems to be written for a later Python than this one."""
    return any(version > python and re.search(form, line[:500]) for version, form in NEWER_SYNTAX.items())


def declared_packages(root: Path) -> list[str]:
    """The requirements in a folder's pyproject.toml."""
    path = root / "pyproject.toml"
    tables = tomllib.loads(decode(path.read_bytes(), str(path))) if path.is_file() else {}
    return list(tables.get("project", {}).get("dependencies", []))


def describe_marking(requirements: Iterable[str], for_answers: Iterable[str] = ()) -> Marking:
    """This Python with only `requirements` installed. A package that happens to be here may not be there."""
    from importlib.metadata import packages_distributions

    declared = _with_dependencies([*ALWAYS_THERE, *requirements])
    providers = packages_distributions()
    installed = {module for module in providers if declared & set(map(_name, providers[module]))}
    absent = declared - {_name(each) for names in providers.values() for each in names}
    modules = frozenset({"gradelab", *sys.stdlib_module_names, *installed, *absent})
    packages = [*ALWAYS_THERE, *(re.split(r"[^\w.-]", each)[0] for each in for_answers)]
    return Marking(sys.version_info[:2], list(dict.fromkeys(packages)), modules)


def _with_dependencies(requirements: Iterable[str]) -> set[str]:
    from importlib.metadata import PackageNotFoundError, requires

    names = list(dict.fromkeys(map(_name, requirements)))
    for name in names:
        try:
            needed = [_name(each) for each in requires(name) or [] if "extra" not in each.partition(";")[2]]
        except PackageNotFoundError:
            continue
        names += [each for each in dict.fromkeys(needed) if each not in names]
    return set(names)


def _name(requirement: str) -> str:
    """`Scikit-Learn>=1.4` gives scikit_learn."""
    return re.sub(r"[-.]", "_", re.split(r"[^\w.-]", requirement.strip())[0]).lower()
