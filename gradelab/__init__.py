"""What course authors write graders with, and what students call in a notebook. See docs/api.md.

A name is imported on first use, so that the command line starts without NumPy and the sandbox without pytest.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from gradelab.checks.calls import call, expect_defaults, expect_independent, expect_unchanged
    from gradelab.checks.compare import close, expect
    from gradelab.checks.declared.cases import attempt_each
    from gradelab.checks.declared.domains import array, choice, integer, number, sequence
    from gradelab.checks.declared.inputs import Inputs
    from gradelab.checks.declared.ready_made import example_checks, random_checks
    from gradelab.checks.declared.verifying import agree
    from gradelab.checks.failure import blame, fail
    from gradelab.checks.literals import call_source, source_of
    from gradelab.checks.rates import expect_rate, plausible
    from gradelab.checks.stages import as_array, as_scalar, as_tuple
    from gradelab.checks.variants import equivalent, right, wrong
    from gradelab.common import Mistake
    from gradelab.sandbox.standin.proxies import replacing
    from gradelab.sandbox.wire.kinds.objects import Scripted
    from gradelab.student.notebook import check, show_plot, submit

__version__ = "0.3.0"
__all__ = [
    "Inputs",
    "Mistake",
    "Scripted",
    "agree",
    "array",
    "as_array",
    "as_scalar",
    "as_tuple",
    "attempt_each",
    "blame",
    "call",
    "call_source",
    "check",
    "choice",
    "close",
    "equivalent",
    "example_checks",
    "expect",
    "expect_defaults",
    "expect_independent",
    "expect_rate",
    "expect_unchanged",
    "fail",
    "integer",
    "number",
    "plausible",
    "random_checks",
    "replacing",
    "right",
    "sequence",
    "show_plot",
    "source_of",
    "submit",
    "wrong",
]
_NAMES_BY_MODULE = {
    "checks.calls": "call expect_defaults expect_independent expect_unchanged",
    "checks.compare": "close expect",
    "checks.declared.ready_made": "example_checks random_checks",
    "checks.declared.domains": "array choice integer number sequence",
    "checks.declared.cases": "attempt_each",
    "checks.declared.verifying": "agree",
    "checks.literals": "call_source source_of",
    "checks.failure": "blame fail",
    "checks.declared.inputs": "Inputs",
    "checks.rates": "expect_rate plausible",
    "checks.stages": "as_array as_scalar as_tuple",
    "checks.variants": "equivalent right wrong",
    "common": "Mistake",
    "sandbox.standin.proxies": "replacing",
    "sandbox.wire.kinds.objects": "Scripted",
    "student.notebook": "check show_plot submit",
}


def __getattr__(name: str) -> Any:
    for module, names in _NAMES_BY_MODULE.items():
        if name in names.split():
            return globals().setdefault(name, getattr(import_module(f"gradelab.{module}"), name))
    raise AttributeError(f"module 'gradelab' has no attribute {name!r}")


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
