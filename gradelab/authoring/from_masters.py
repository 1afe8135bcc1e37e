"""`init --from`: makes a course of nbgrader's or Otter's master notebooks, or adds them to one."""

import re
import tomllib
from collections.abc import Sequence
from importlib.metadata import packages_distributions
from pathlib import Path

import tomli_w

from gradelab.authoring.project import HOME, pyproject, write_new
from gradelab.course.layout import FOLDERS, MASTERS, Course
from gradelab.course.limits import Limits
from gradelab.course.marking import declared_packages
from gradelab.course.settings import Settings
from gradelab.masters.reading import (
    FOR_INSTRUCTORS,
    files_beside,
    folder_files,
    imported_packages,
    read_master,
    without_exports,
)
from gradelab.support.errors import InputError

MEMORY_MIB = 2048  # Neither tool limits memory, so their notebooks use it freely.
MOST_FILES = 5000
# The packages of modules that may not be installed yet. A guess at other names could install a stranger's.
SAME_NAME = """datascience ipywidgets networkx nltk nose pandas plotly scipy seaborn statsmodels sympy torch
    torchvision tqdm xgboost"""
WELL_KNOWN = {"PIL": "pillow", "bs4": "beautifulsoup4", "skimage": "scikit-image", "sklearn": "scikit-learn"}
WELL_KNOWN |= {name: name for name in SAME_NAME.split()}


def add_masters(root: Path, sources: Sequence[Path]) -> str:
    """Copy the masters and the files beside them into `root`, and say what was done."""
    root, sources = root.resolve(), list(dict.fromkeys(path.resolve() for path in sources))
    is_course = any((root / name).is_dir() for name in ("graders", MASTERS))
    taken = {name.casefold() for name in Course.load(root).exercises} if is_course else set()
    files, folders, added = dict[str, bytes](), dict[Path, str](), []
    for source in sources:
        read_master(source)  # Nothing is written unless every master can be read.
        names = (source.stem, f"{source.parent.name}_{source.stem}")  # Many a course has two problem1.ipynb.
        if not (exercise := next((name for name in names if name.casefold() not in taken), "")):
            raise InputError(f"The course has an exercise named {source.stem} already. Rename the notebook.")
        taken.add(exercise.casefold())
        folder = folders.setdefault(source.parent, f"{MASTERS}/{exercise}")
        files |= {f"{folder}/{name}": path.read_bytes() for name, path in _companions(source, root).items()}
        files[f"{folder}/{exercise}.ipynb"] = source.read_bytes()
        added.append(root / folder / f"{exercise}.ipynb")
    usual = {
        "pyproject.toml": pyproject(
            Settings(order=[path.stem for path in added], limits=Limits(memory_mib=MEMORY_MIB))
        ),
        "grade.py": (HOME / "grade.py").read_bytes(),
    }
    write_new(root, files | {name: data for name, data in usual.items() if not (root / name).exists()})
    modules = {name.partition(".")[0] for path in added for name in imported_packages(path)}
    return "\n".join(
        [
            *(_summary(path, root) for path in added),
            *_declare(root, modules),
            f"From now on, edit the copies in {root / MASTERS}. There, `gradelab audit` proves them, and "
            "`gradelab handout --out handout.zip` makes the students' version.",
        ]
    )


def _companions(source: Path, root: Path) -> dict[str, Path]:
    """The files beside a master. A folder with notebooks is other work, such as submissions or dist/."""
    files = folder_files(source.parent)
    other_work = {name.partition("/")[0] for name in files if name.endswith(".ipynb")}
    if root == source.parent or (source.parent / "graders").is_dir():  # The rest is a course's own.
        text = source.read_text("utf-8", "replace")
        tops = {name.partition("/")[0] for name in files}
        other_work |= {*FOLDERS, "grade.py", *(top for top in tops if top.removesuffix(".py") not in text)}
    files = {
        name: path
        for name, path in without_exports(source, files).items()
        if name.partition("/")[0] not in other_work
        and (root == source.parent or not path.is_relative_to(root))
    }
    # nbgrader keeps its settings in the course's root, above source/ASSIGNMENT/.
    settings = [above / name for above in reversed(source.parents[:3]) for name in FOR_INSTRUCTORS]
    files |= {path.name: path for path in settings if path.is_file()}
    for listed in read_master(source).files or ():
        if (path := source.parent / listed).exists() and not path.resolve().is_relative_to(source.parent):
            inside = {f"{path.name}/{name}": each for name, each in folder_files(path).items()}
            files |= inside if path.is_dir() else {path.name: path}
    if len(files) > MOST_FILES:
        raise InputError(
            f"{source.parent} has over {MOST_FILES:,} files. Give {source.name} a folder of its own."
        )
    return files


def _summary(path: Path, root: Path) -> str:
    master, given = read_master(path), list(files_beside(path)["students"])
    tested = sum(case.points for question in master.questions for case in question.cases)
    by_hand = sum(question.points for question in master.written)
    free = [question.name for question in master.written if not question.points]
    more = f" and {len(given) - 8} more" * (len(given) > 8)
    return (
        f"Wrote {path.relative_to(root)}: {tested:g} points by tests, and {by_hand:g} by hand."
        + f" To mark {', '.join(free)} for points, give each its `points`." * bool(free)
        + f" Students also get {', '.join(given[:8])}{more}." * bool(given)
    )


def _declare(root: Path, modules: set[str]) -> list[str]:
    """Adds their packages to the text of pyproject.toml, so that its comments stay."""
    installed, file = packages_distributions(), root / "pyproject.toml"
    names = {module: installed.get(module, [WELL_KNOWN.get(module, "")])[0] for module in sorted(modules)}
    declared = {
        re.split(r"[^\w.-]", each)[0].lower() for each in (*declared_packages(root), *declared_packages(HOME))
    }
    new = [name for name in dict.fromkeys(names.values()) if name and name.lower() not in declared]
    text, listed = file.read_text("utf-8-sig"), "".join(f'\n    "{name}",' for name in new)
    project = tomllib.loads(text).get("project", {})
    if new and not project:
        text = (
            tomli_w.dumps({"project": {"name": "course", "version": "1", "dependencies": new}}) + f"\n{text}"
        )
    elif new and "dependencies" in project:
        text = re.sub(
            r"(?ms)^\[project\].*?^dependencies\s*=\s*\[", lambda start: start[0] + listed, text, count=1
        )
    elif new:
        text = text.replace("[project]", f"[project]\ndependencies = [{listed}\n]", 1)
    file.write_text(text, "utf-8")
    lines = [f"Declared in pyproject.toml: {', '.join(new)}."] * bool(new)
    if absent := [names[module] for module in names if module not in installed and names[module]]:
        lines.append(f"Install these before you grade: pip install {' '.join(absent)}")
    if unknown := [module for module in names if not names[module]]:
        lines.append(
            f"No installed package provides {', '.join(unknown)}. Install it and add it to the dependencies "
            "in pyproject.toml, or put the module beside the master."
        )
    return lines
