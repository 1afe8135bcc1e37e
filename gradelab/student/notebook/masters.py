"""What a notebook from an nbgrader or Otter master imports. It also stands for Otter, which is not needed."""

import sys

from gradelab.student import notebook
from gradelab.student.notebook import check, submit

__all__ = ["Notebook", "check", "grader", "set_up", "submit"]


class Notebook:
    """Otter's `grader`. Its options are about where Otter keeps tests and how it makes a PDF."""

    def __init__(self, *_: object, **__: object) -> None:
        pass

    def check(self, question: str, *_: object, **__: object) -> None:
        check(question)

    def check_all(self) -> None:
        check()

    def export(self, *_: object, **__: object) -> None:
        submit()


grader = Notebook()


def set_up(exercise: str) -> None:
    sys.modules["otter"] = sys.modules[__name__]
    notebook.set_up(exercise)
