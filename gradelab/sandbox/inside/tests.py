"""Real pytest in the child. It is configured once before the fork, and runs one test for each request."""

import os
import sys
import tempfile
import unittest
from collections.abc import Callable, Generator
from contextlib import ExitStack, chdir, nullcontext, suppress
from functools import partial
from itertools import takewhile
from numbers import Real
from pathlib import Path
from traceback import walk_stack, walk_tb
from types import ModuleType
from typing import Any

import pytest
from msgspec import msgpack
from msgspec.structs import replace

from gradelab.sandbox.child.guard import GUARD
from gradelab.sandbox.child.operations import EXTENSIONS
from gradelab.sandbox.inside import course_view, marks
from gradelab.sandbox.inside.messages import DECOY, Collected, Ending, Plan
from gradelab.sandbox.inside.pytest_private import open_session, use_compiled
from gradelab.sandbox.inside.steady import steady_hypothesis
from gradelab.sandbox.inside.tampering import FrameworkWatch, has_lying_class
from gradelab.sandbox.launch.setup import Role
from gradelab.sandbox.loading import libraries
from gradelab.sandbox.loading.in_child import LoadedAnswer
from gradelab.sandbox.loading.loader import seed_globals
from gradelab.sandbox.wire.exceptions import describe, text_of

# `return f() == 2` would pass every answer, and pytest and unittest only warn of it.
RETURNING_IS_AN_ERROR = (
    "-Werror::pytest.PytestReturnNotNoneWarning",
    "-Werror:It is deprecated to return a value:DeprecationWarning",
)
REHEARSAL = b"""
import unittest, pytest
@pytest.mark.parametrize("n", range(8))
def test_plain(n): assert [n] == [n % 7]
class Case(unittest.TestCase):
    def test_method(self): self.assertEqual(1, 1)
"""
_decode_plan = msgpack.Decoder(Plan).decode


class InsideTests:
    """A pytest plugin that owns its session. `root` stands for the course's."""

    def __init__(self, root: str, role: Role, stack: ExitStack) -> None:
        self._root, self._role = Path(root), role
        arguments = [*role.pytest_arguments, *RETURNING_IS_AN_ERROR]
        self._session = stack.enter_context(open_session(root, arguments, self))
        self._watch = FrameworkWatch(__name__)
        self._errors: list[BaseException] = []
        self._has_passed, self._setup_seconds = False, 0.0
        self._graders, self._last_preloaded = os.path.join(root, "graders"), next(reversed(sys.modules))
        self._uncollected: dict[str, Ending] = {}

    def operations(self, answer: LoadedAnswer, notify: Callable[..., None]) -> dict[str, Callable[..., Any]]:
        """What the grader may ask."""
        self._notify = notify
        return {
            "collect": partial(self.collect, answer.module),
            "describe": self.describe,
            "run_test": self.run,
        }

    def collect(self, answer: ModuleType | None, encoded_plan: bytes) -> bytes:
        plan = self._plan = _decode_plan(encoded_plan)
        module = answer if plan.is_loaded_first else None
        self._home = os.getcwd()
        self._names = {os.path.join(self._home, place): path for place, path in plan.places.items()}
        self._names |= {path: path for path in plan.places.values()}
        GUARD.excuses = self._is_excused
        if self._role.starts_processes:
            os.kill = lambda pid, number: self._notify("signal", pid, int(number))
        libraries.patch("gradescope_utils.autograder_utils.files", self._point_to_submission)
        use_compiled({str(self._root / path): code for path, code in plan.compiled.items()})
        seed_globals(plan.seed)
        try:
            course_view.lay_out(plan, self._root, is_loaded=bool(module))
            if self._role.starts_processes:
                course_view.allow_processes(plan, self._root)
            if module:
                sys.modules[plan.exercise] = module
            with course_view.lacking_nothing(self._root, self._is_students) if module else nullcontext():
                self._session.perform_collect([str(self._root / path) for path in plan.paths])
        except BaseException as error:
            self._uncollected = self._uncollected or {"": self._ending(error)}
        self._items = [item for item in self._session.items if isinstance(item, pytest.Function)]
        self._watch.add({name: "" for name, file in self._new_modules() if file.startswith(self._graders)})
        return _encode(Collected(marks.positions(self._items, self._root), self._uncollected))

    def describe(self) -> bytes:
        return msgpack.encode(marks.describe(self._items, self._root))

    def run(self, number: int, following: int) -> bytes:
        item = self._decoy() if number == DECOY else self._items[number]
        if number != DECOY and (name := course_view.missing_name(item)):
            return _encode(Ending("missing", name))
        self._errors, self._has_passed = [], False
        try:
            after = None if following == DECOY else self._items[following]
            item.config.hook.pytest_runtest_protocol(item=item, nextitem=after)
        except BaseException:  # pytest would end its whole run for this.
            return _encode(Ending("aborted"))
        ending = Ending("passed" if self._has_passed else "failed")
        if self._errors:
            ending = self._ending(error := self._errors[0])
            steps = ((frame.f_code.co_filename, line) for frame, line in walk_tb(error.__traceback__))
            ending.line = next((line for file, line in steps if file == str(item.path)), 0)
        ending.changes, ending.setup_seconds = self._watch.changes(self._graders), self._setup_seconds
        if number == DECOY:
            ending.changes += [path for path in self._plan.files if not self._is_intact(path)]
            modules = [name for name, file in self._new_modules() if file in self._names]
            ending.changes += ["=="] * has_lying_class(modules)
        else:
            _add_reported(ending, item)
        return _encode(ending)

    def pytest_configure(self, config: pytest.Config) -> None:
        marks.register_marks(config)

    def pytest_exception_interact(
        self, node: pytest.Item | pytest.Collector, call: pytest.CallInfo[Any]
    ) -> None:
        if isinstance(node, pytest.Collector) and call.excinfo:
            error = call.excinfo.value
            wrappers = (pytest.Collector.CollectError,)
            is_wrapped = isinstance(error, wrappers) or type(error).__name__ == "ConftestImportFailure"
            cause = (error.__cause__ or error) if is_wrapped else error
            self._uncollected[node.nodeid.partition("::")[0].strip(".")] = self._ending(cause)

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_runtest_makereport(
        self, call: pytest.CallInfo[None]
    ) -> Generator[None, pytest.TestReport, pytest.TestReport]:
        report = yield
        if not report.passed:
            self._errors.append(call.excinfo.value if call.excinfo else AssertionError(report.longreprtext))
        if call.when == "setup":
            self._setup_seconds = call.duration
        self._has_passed |= report.passed and call.when == "call"
        return report

    def _ending(self, error: BaseException) -> Ending:
        if isinstance(error, course_view.NameIsMissing):
            return Ending("missing", str(error))
        if isinstance(error, pytest.skip.Exception | pytest.xfail.Exception | unittest.SkipTest):
            return Ending("skipped", text_of(error)[:600])
        if isinstance(error, AttributeError) and error.name and self._is_students(error.obj):
            return Ending("missing", error.name)
        raised = describe(error, self._names)
        if isinstance(error, AssertionError | pytest.fail.Exception) and not raised.frames:
            return Ending("failed", text_of(error)[:2000])
        codes = (frame.f_code for frame, _ in walk_tb(error.__traceback__))
        function = next((code.co_name for code in codes if code.co_filename in self._names), "")
        frames = tuple((self._names[filename], line) for filename, line in raised.frames)
        return Ending("raised", raised=replace(raised, frames=frames), function=function)

    def _point_to_submission(self, files: Any) -> None:
        files.SUBMISSION_BASE, files.check_submitted_files.__defaults__ = self._home, (self._home,)

    def _new_modules(self) -> list[tuple[str, str]]:
        """The name and the file of each module that this child has imported."""
        names = takewhile(self._last_preloaded.__ne__, reversed(sys.modules))
        return [(name, _file_of(sys.modules[name])) for name in list(names)]

    def _is_students(self, module: object) -> bool:
        return _file_of(module) in self._names

    def _decoy(self) -> pytest.Function:
        def test_last() -> None:
            unittest.TestCase().assertEqual(1, 2)

        return pytest.Function.from_parent(self._session, name="test_last", callobj=test_last)

    def _is_intact(self, path: str) -> bool:
        with suppress(OSError):
            return not path.endswith(".py") or (self._root / path).read_bytes() == self._plan.files[path]
        return False

    def _is_excused(self, is_process: bool) -> bool:
        """Whether a test itself is making a link or starting a process, with no student's code in between."""
        files = {frame.f_code.co_filename for frame, _ in walk_stack(sys._getframe())}
        is_students = any(file in self._names or file.startswith(self._home) for file in files)
        is_allowed = self._role.starts_processes or not is_process
        return is_allowed and __file__ in files and not is_students


def _file_of(module: object) -> str:
    return str(vars(module).get("__file__")) if type(module) is ModuleType else ""


def _add_reported(ending: Ending, item: pytest.Function) -> None:
    reported = marks.take_reported(item)
    if (score := reported.get("__score__")) is not None:
        ending.score = float(score) if isinstance(score, Real) else float("nan")
    if (value := reported.get("__leaderboard_value__")) is not None:
        column = vars(item.function)
        entry = {
            "name": str(column["__leaderboard_column__"]),
            "order": str(column["__leaderboard_sort_order__"]),
        }
        ending.leaderboard = [entry | {"value": float(value) if isinstance(value, Real) else str(value)}]


def _encode(message: Ending | Collected) -> bytes:
    """MessagePack takes only proper Unicode, and an answer's exception may hold any text."""
    for ending in message.errors.values() if isinstance(message, Collected) else [message]:
        ending.text = ending.text.encode(errors="backslashreplace").decode()
        if ending.raised:
            text = ending.raised.message.encode(errors="backslashreplace").decode()
            ending.raised = replace(ending.raised, message=text)
    return msgpack.encode(message)


_OPEN = ExitStack()  # Holds the session for as long as the process lives.


def prepare(role: Role, is_forked: bool) -> None:
    """Call this in the scratch folder, before any answer is loaded."""
    sys.dont_write_bytecode = True
    pytest.Function.repr_failure = lambda *_: ""  # type: ignore[method-assign]  # Slow, and never read.
    os.environ.pop("PYTEST_DISABLE_PLUGIN_AUTOLOAD", None)
    if "hypothesis" in sys.modules:
        steady_hypothesis(sys.modules["hypothesis"])
    if is_forked:
        _rehearse(role)
    EXTENSIONS.append(InsideTests(os.getcwd(), role, _OPEN).operations)


def _rehearse(role: Role) -> None:
    """Run a made-up suite, or every child would repeat pytest's late imports and Python's warming up."""
    path, modules = sys.path[:], set(sys.modules)
    with tempfile.TemporaryDirectory() as root, ExitStack() as stack:
        tests = InsideTests(root, replace(role, starts_processes=False), stack)
        os.mkdir(home := os.path.join(root, "exercises"))
        plan = Plan("rehearsal", ["graders/test_rehearsal.py"], {"graders/test_rehearsal.py": REHEARSAL}, {})
        with chdir(home):
            tests.collect(None, msgpack.encode(plan))
            for number in [*range(9), DECOY]:
                tests.run(number, number + 1 if 0 <= number < 8 else DECOY)
    sys.path[:] = path
    for name in sys.modules.keys() - modules:
        if name.startswith("graders"):
            del sys.modules[name]
