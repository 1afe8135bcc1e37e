"""An answer loaded into the grader's own process, for debugging one's own code. Nothing is limited."""

from contextlib import AbstractContextManager, nullcontext
from importlib import import_module
from typing import Any

from gradelab.sandbox.loading.loader import seed_globals
from gradelab.sandbox.loading.remote import InProcessLoading
from gradelab.sandbox.standin.answer import Call, Conditions
from gradelab.sandbox.standin.connection import Stopped
from gradelab.sandbox.wire.exceptions import Raised, describe


class InProcessAnswer:
    stalled = was_used = has_met_solution = False
    last_call: Call | None = None
    stopped: Stopped | None = None

    def __init__(self, loading: InProcessLoading) -> None:
        self.loading = loading
        self.module: Any = loading.module
        self.called: list[str] = []
        self.used_names: set[str] = set()

    def begin(self, conditions: Conditions) -> bool:
        self.conditions = conditions
        seed_globals(conditions.seed or 0)
        continues, self.was_used = self.was_used, True
        return continues

    def import_module(self, name: str) -> Any:
        return import_module(name)

    def set_aside(self) -> AbstractContextManager[None]:
        return nullcontext()

    def end(self) -> str:
        return ""

    def close(self) -> None:
        self.loading.imports.close()

    def raised_by_student(self, error: BaseException) -> Raised | None:
        raised = describe(error, self.loading.filenames)
        return raised if raised.frames else None
