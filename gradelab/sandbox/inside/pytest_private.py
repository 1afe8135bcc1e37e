"""Every use of pytest's private API. pyproject.toml caps pytest at the newest version tested with these."""

import _imp
import ast
import marshal
import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from types import CodeType
from typing import Any

import pytest
from _pytest.assertion import rewrite
from _pytest.config import _prepareconfig
from _pytest.runner import runtestprotocol
from _pytest.skipping import evaluate_skip_marks, evaluate_xfail_marks

HARMLESS_FIXTURES = ("_pytest.tmpdir", "_pytest.fixtures")
# These report to people, or debug. None changes a verdict.
UNUSED_PLUGINS = """
    cacheprovider doctest faulthandler junitxml pastebin setuponly setupplan stepwise terminalprogress
    threadexception unraisableexception xdist xdist.looponfail metadata pytest_jsonreport pytest_cov sugar
    randomly
"""


@contextmanager
def open_session(root: str, arguments: Sequence[str], plugin: object) -> Iterator[pytest.Session]:
    """A started session that stays open, unlike the one of pytest.main(). It prints nothing.

    No file or variable from outside `root` configures it, and conftests load only once tests are collected.
    """
    for variable in ("PYTEST_ADDOPTS", "PYTEST_PLUGINS"):
        os.environ.pop(variable, None)
    arguments = [
        *(f"--config-file={os.devnull}", f"--rootdir={root}", f"--confcutdir={root}", os.devnull),
        *("--import-mode=importlib", "--capture=no", "--tb=native", *arguments),
        *(f"-pno:{name}" for name in UNUSED_PLUGINS.split()),
    ]
    config = _prepareconfig(arguments, [plugin])
    plugins = config.pluginmanager
    try:
        config._do_configure()
        terminal = plugins.unregister(name="terminalreporter")
        plugins.register(SimpleTerminal(terminal), "terminalreporter")
        plugins._using_pyargs = True  # Lets a conftest that loads late still name `pytest_plugins`.
        session = pytest.Session.from_config(config)
        session.exitstatus = pytest.ExitCode.OK
        config.hook.pytest_sessionstart(session=session)
        plugins.register(LateStart(session))
        yield session
    finally:
        config._ensure_unconfigure()


class SimpleTerminal:
    """pytest's terminal without its hooks. Comparisons ask it how to format their differences."""

    def __init__(self, terminal: Any) -> None:
        self._terminal = terminal

    def __getattr__(self, name: str) -> Any:
        return getattr(self._terminal, name)


class LateStart:
    """Tells each conftest that the session has started, which it was loaded too late to see."""

    def __init__(self, session: pytest.Session) -> None:
        self._session = session

    def pytest_plugin_registered(self, plugin: object, manager: pytest.PytestPluginManager) -> None:
        if plugin in manager._conftest_plugins and hasattr(plugin, "pytest_sessionstart"):
            others = manager.get_plugins() - {plugin}
            manager.subset_hook_caller("pytest_sessionstart", others)(session=self._session)


def compile_test(path: str, source: bytes) -> bytes:
    """A test file with its assertions rewritten by pytest, which is too slow to repeat for every answer."""
    tree = ast.parse(source, path)
    rewrite.rewrite_asserts(tree, source, path)
    return marshal.dumps(compile(tree, path, "exec", dont_inherit=True))


def use_compiled(compiled: Mapping[str, bytes]) -> None:
    """Have pytest take these results of `compile_test`, by full path, in place of the files."""

    def read(source: Path, *_: object) -> CodeType | None:
        if str(source) not in compiled:
            return None
        code: CodeType = marshal.loads(compiled[str(source)])
        _imp._fix_co_filename(code, str(source))  # type: ignore[attr-defined]
        return code

    rewrite._read_pyc = read  # type: ignore[assignment]


def argument_names(item: pytest.Function) -> Sequence[str]:
    """The fixtures and parameters that a test function takes as arguments."""
    return item._fixtureinfo.argnames


def fixture_modules(item: pytest.Function) -> dict[str, str]:
    """The module that defines each fixture which a test uses. One that nothing defines is left out."""
    definitions = item._fixtureinfo.name2fixturedefs
    return {name: overrides[-1].func.__module__ for name, overrides in definitions.items()}


def run_unreported(item: pytest.Item, following: pytest.Item | None) -> None:
    """Set up, call and tear down a test, without telling the terminal or pytest-json-report."""
    runtestprotocol(item, log=False, nextitem=following)


def has_lasting_fixture(item: pytest.Function) -> bool:
    """Whether a test uses a fixture, or a setUpClass, that outlives it and could hold a student's object."""
    fixtures = [overrides[-1] for overrides in item._fixtureinfo.name2fixturedefs.values()]
    return any(
        each.scope != "function" and each.func.__module__ not in HARMLESS_FIXTURES for each in fixtures
    )


def tear_down_fixtures(session: pytest.Session) -> None:
    with suppress(BaseException):  # They may use objects whose process has gone.
        session._setupstate.teardown_exact(None)


def is_skipped_by_mark(item: pytest.Item) -> bool:
    return bool(evaluate_skip_marks(item) or evaluate_xfail_marks(item))


def take_unittest_error(item: pytest.Item) -> BaseException | None:
    """unittest gives a test's errors to pytest, rather than raising them."""
    errors = vars(item).pop("_excinfo", None)
    return errors[0].value if errors else None
