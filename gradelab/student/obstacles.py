"""Reads an answer for what works at home and will not in marking, also where no practice check leads."""

import ast
import re
import sys
from collections.abc import Callable, Iterator
from functools import cache
from importlib import import_module
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from gradelab.course.marking import ALWAYS_THERE, Marking, declared_packages, describe_marking, read_marking
from gradelab.course.source import place
from gradelab.course.statements import bound_names, parse, used_names
from gradelab.course.stubs import is_main_block
from gradelab.course.submission import Submission
from gradelab.sandbox.loading.refusals import ADVICE, NETWORK, PROCESS
from gradelab.support.errors import InputError

REFUSED_CALLS = {
    PROCESS: """
        subprocess. os.system os.popen os.fork os.spawn os.exec multiprocessing.Pool multiprocessing.pool.Pool
        multiprocessing.Process multiprocessing.Manager concurrent.futures.ProcessPoolExecutor
    """,
    NETWORK: """
        socket.socket. socket.create_ urllib.request.urlopen urllib.request.urlretrieve http.client. ftplib.
        requests.get requests.post sklearn.datasets.fetch_
    """,
}
RISKY_MODULES = {name.partition(".")[0] for names in REFUSED_CALLS.values() for name in names.split()}
CATCHES_IMPORT_ERROR = ("ImportError", "ModuleNotFoundError", "Exception")


class Obstacle(NamedTuple):
    where: str
    text: str
    reason: str  # With what to do instead.
    cause: str  # The package or operation, as a report's `missing_packages` or `refused` would name it.


def find_obstacles(root: Path, exercise: str, submission: Submission) -> list[Obstacle]:
    try:
        sources = submission.sources(exercise)
    except InputError:
        return []
    own = {part for path in sources for part in PurePosixPath(path).with_suffix("").parts}
    own |= {"exercises", *submission.answers}
    handed_out = read_marking(root)

    def is_missing(module: str) -> bool:
        if module in own or module in ALWAYS_THERE or (not handed_out and module in sys.stdlib_module_names):
            return False
        return module not in marking_at(root).modules

    found = []
    for path, source in sources.items():
        lines = source.split("\n")
        statements = [each for each in parse(source) if not is_main_block(each)]
        problems = list(_missing_imports(statements, is_missing, root))
        words = set(re.findall(r"\w+", source))
        newer = _newer_names(handed_out, words) if handed_out else set()
        if newer or words & RISKY_MODULES:  # Reading every expression is slow, and seldom needed.
            problems += _refused_names(statements, newer)
        for line, reason, cause in sorted(set(problems)):
            found.append(Obstacle(place(path, source, line), lines[line - 1].strip(), reason, cause))
    return found


@cache
def marking_at(root: Path) -> Marking:
    """Outside a handout, marking is taken to have what the course declares."""
    return read_marking(root) or describe_marking(declared_packages(root))


def lacks_package(root: Path, package: str) -> str:
    marking = marking_at(root)
    if package in marking.modules:
        return f"{package} is not installed here, though marking has it. Run: python grade.py setup"
    return (
        f"Marking has no {package}. Write this with {', '.join(marking.packages)} or the standard library. "
        "If it is a module of your own, put it in the exercises folder."
    )


def refusal(operation: str) -> str:
    return f"Marking does not let an answer {operation}. {ADVICE.get(operation, '')}".strip()


def _missing_imports(
    statements: list[ast.stmt], is_missing: Callable[[str], bool], root: Path
) -> Iterator[tuple[int, str, str]]:
    """A top-level import that fails loses only itself, so it is the lines which use it that matter."""
    pending: list[ast.AST] = [*statements]
    for node in pending:
        match node:
            case ast.Try(handlers=handlers) if any(map(_catches_import_error, handlers)):
                pending += [*handlers, *node.finalbody]
            case ast.If(test) if "TYPE_CHECKING" in ast.unparse(test):
                pending += node.orelse
            case ast.Import(aliases) | ast.ImportFrom(_, aliases, 0):
                for alias in aliases:
                    package = (getattr(node, "module", None) or alias.name).partition(".")[0]
                    if is_missing(package):
                        is_top_level = node in statements and alias.name != "*"
                        lines = _uses(bound_names(alias), statements) if is_top_level else [node.lineno]
                        yield from ((line, lacks_package(root, package), package) for line in lines)
            case ast.stmt() | ast.ExceptHandler() | ast.match_case():
                pending += ast.iter_child_nodes(node)


def _uses(names: set[str], statements: list[ast.stmt]) -> list[int]:
    nodes = (
        node for statement in statements if names & used_names(statement) for node in ast.walk(statement)
    )
    return [node.lineno for node in nodes if isinstance(node, ast.Name) and node.id in names]


def _catches_import_error(handler: ast.ExceptHandler) -> bool:
    return not handler.type or any(name in ast.unparse(handler.type) for name in CATCHES_IMPORT_ERROR)


def _newer_names(marking: Marking, words: set[str]) -> set[str]:
    """Those of `words` that came with a newer Python or NumPy than marking has, as in math.sumprod."""
    return {
        f"{module}.{name}"
        for module, known in marking.contents.items()
        if words.issuperset(module.split("."))
        for name in words.intersection(dir(import_module(module))) - known
        if not name.startswith("_")
    }


def _refused_names(statements: list[ast.stmt], newer: set[str]) -> Iterator[tuple[int, str, str]]:
    """Calls that marking refuses, and uses of the `newer` names."""
    nodes = [node for statement in statements for node in ast.walk(statement)]
    imported: dict[str, str] = {}
    for node in nodes:
        if isinstance(node, ast.Import):
            imported |= {each.asname: each.name for each in node.names if each.asname}
            imported |= {
                top: top for each in node.names if not each.asname for top in each.name.split(".")[:1]
            }
        elif isinstance(node, ast.ImportFrom):
            imported |= {each.asname or each.name: f"{node.module}.{each.name}" for each in node.names}
    for node in nodes:
        if isinstance(node, ast.Call):
            called = f"{_full_name(node.func, imported)}."
            for operation, names in REFUSED_CALLS.items():
                if called.startswith(tuple(names.split())):
                    yield node.lineno, refusal(operation), operation
        elif isinstance(node, ast.Attribute | ast.Name) and (full := _full_name(node, imported)) in newer:
            module, _, name = full.rpartition(".")
            yield node.lineno, f"Marking has an older {module}, without {name}. Do without it.", full


def _full_name(node: ast.expr, imported: dict[str, str]) -> str:
    """`np.linalg.norm` gives numpy.linalg.norm. Empty for what does not come from an import."""
    match node:
        case ast.Name(name):
            return imported.get(name, "")
        case ast.Attribute(value, attribute) if start := _full_name(value, imported):
            return f"{start}.{attribute}"
    return ""
