"""Reads an answer's text as a list of top-level statements, so that a bad one loses only itself.

Nothing here runs or imports IPython. What is written in its syntax is left as text, for the loader.
"""

import ast
import re
import warnings
from collections.abc import Iterator
from contextlib import nullcontext
from textwrap import dedent

from gradelab.course.notebook import CELL_MARK
from gradelab.course.statements_text import statement_texts

# Colab's export comments out the whole of a cell that begins with `%%`, and in other cells each magic.
COLAB_CELL = re.compile(r"(?m)(?<=ensure Python compatibility\.\n)(# %%.*\n(?:#.*\n?)*)")
COLAB_LINE = re.compile(r"(?m)^# ( *%(?:time|run|env|cd|pylab)\b)")
# These only watch a cell run. Without them, its statements can fail one by one.
WATCHING_MAGIC = re.compile(r"^(\s*)%%(?:time|capture) *(?=\n)")
# A cell magic, or code pasted with its prompts: IPython must read such a cell whole.
WHOLE_CELL = re.compile(r"\s*(?=%%|>>> |In \[\d+\]: )")
FIRST_NAME = re.compile(
    r"(?:>>> |In \[\d+\]: )?(?:\s*@.*\n)*\s*(?:(?:async +)?(?:def|class) +(\w+)|(\w+) *=(?!=))"
)
# A function in a `%%time` cell, which Jupyter's export turns into one string.
EXPORTED_FUNCTION = re.compile(r"(?:'|\\n)def (\w+)\(")
MAX_PADDING = 2000
Definition = ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef


class Skipped(ast.stmt):
    """Stands for text that is not Python: it has a syntax error, or is written for IPython."""

    text: str
    reason: str
    fault_line: int
    names: tuple[str, ...] = ()  # What it appears to define.
    is_definition = False


def parse(source: str) -> list[ast.stmt]:
    statements: list[ast.stmt] = []
    # Python warns of "\d" in a string, and of "1if". Silencing it is slow, so only the commoner one is.
    with warnings.catch_warnings(action="ignore") if "\\" in source else nullcontext():
        for line, text, is_cell in _parts(source):
            if is_cell and (blank := WHOLE_CELL.match(text)):
                statements.append(_skipped(text[blank.end() :], line + blank[0].count("\n")))
                continue
            found = parse_piece(text, line)
            if found and isinstance(found[0], Skipped):
                pieces = statement_texts(dedent(text) if is_cell else text)
                found = [each for at, piece in pieces for each in parse_piece(piece, line + at)]
            statements += (part for statement in found for part in _one_import_each(statement))
    return statements


def _parts(source: str) -> Iterator[tuple[int, str, bool]]:
    """Each stretch of code: how many lines precede it, its text, and whether it is a notebook's cell."""
    is_notebook, line = bool(CELL_MARK.match(source)), 0
    is_colab = not is_notebook and "# Commented out IPython magic" in source
    parts = (
        CELL_MARK.split(source)[2::2] if is_notebook else COLAB_CELL.split(source) if is_colab else [source]
    )
    for index, text in enumerate(parts):
        is_cell = is_notebook or bool(index % 2)
        line += is_notebook  # The cell's mark.
        if is_colab:
            text = re.sub("(?m)^# ?", "", text) if is_cell else COLAB_LINE.sub(r"\1", text)
        yield line, WATCHING_MAGIC.sub(r"\1", text) if is_cell else text, is_cell
        line += text.count("\n")


def parse_piece(text: str, line: int) -> list[ast.stmt]:
    """The statements of `text`, which comes after `line` lines of its file, or else one Skipped."""
    padding = line if line < MAX_PADDING else 0
    try:
        # Blank lines are the quickest way to get the line numbers right, until there are very many.
        tree = ast.parse("\n" * padding + text)
        return (ast.increment_lineno(tree, line - padding) if line > padding else tree).body
    except SyntaxError as error:
        # A line number in the message would count from the top of the notebook, not of the cell.
        reason = f"{type(error).__name__}: {re.sub(r' [(]?(detected at|on) line [0-9]+[)]?', '', error.msg)}"
        fault_line = (error.lineno or padding + 1) + line - padding
    except (ValueError, RecursionError, MemoryError):
        reason, fault_line = "SyntaxError: Python cannot read it", line + 1
    return [_skipped(text, line, reason, fault_line)]


def _skipped(text: str, line: int, reason: str = "It is not Python.", fault_line: int = 0) -> Skipped:
    skipped, first, last = Skipped(), line + 1, line + 1 + text.rstrip().count("\n")
    skipped.text, skipped.reason, skipped.fault_line = text, reason, min(fault_line or first, last)
    skipped.lineno, skipped.end_lineno = first, last
    if named := FIRST_NAME.match(text):
        skipped.names, skipped.is_definition = (named[1] or named[2],), bool(named[1])
    return skipped


def _one_import_each(statement: ast.stmt) -> list[ast.stmt]:
    """Splits `import a, b`, so that one missing module does not lose the other."""
    match statement:
        case ast.Import([_, _, *_] as aliases):
            return [ast.copy_location(ast.Import([alias]), statement) for alias in aliases]
        case ast.ImportFrom(module, [_, _, *_] as aliases, level):
            return [ast.copy_location(ast.ImportFrom(module, [each], level), statement) for each in aliases]
    return [statement]


def bound_names(statement: ast.AST) -> set[str]:
    """The module-level names that a statement assigns, defines or imports."""
    names: set[str] = set()
    nodes = [statement]
    for node in nodes:  # The list grows. Recursion would overflow on a long chain of `elif`.
        match node:
            case Skipped():
                names.update(node.names)
            case (
                ast.FunctionDef(name)
                | ast.AsyncFunctionDef(name)
                | ast.ClassDef(name)
                | ast.Name(name, ast.Store())
            ):
                names.add(name)
            case ast.alias(name, asname):
                names.add(asname or name.partition(".")[0])
            case ast.expr() if not isinstance(node, ast.Tuple | ast.List | ast.Starred | ast.NamedExpr):
                pass
            case _:
                nodes += ast.iter_child_nodes(node)
    return names


def is_empty(statement: ast.stmt) -> bool:
    """Whether it is a placeholder, or a function or class that holds nothing else."""
    match statement:
        case ast.FunctionDef(body=body) | ast.AsyncFunctionDef(body=body) | ast.ClassDef(body=body):
            return all(map(is_empty, body))
        case ast.Raise(ast.Name("NotImplementedError") | ast.Call(ast.Name("NotImplementedError"))):
            return True
        case ast.Pass() | ast.Expr(ast.Constant()):
            return True
    return False


def defined_names(source: str) -> frozenset[str]:
    """Every top-level name in `source`, even of a function that has a syntax error."""
    names = {name for statement in parse(source) for name in bound_names(statement)} - {"*"}
    return frozenset(names.union(EXPORTED_FUNCTION.findall(source) if "run_cell_magic" in source else ()))
