"""What a student calls in a notebook. docs/students.md describes each function.

This module, `history` and `workspace` run in the kernel, so they need only IPython and the standard library.
They tell `grade.py` which cells have run since the notebook was saved, and `requests` answers there.
"""

from __future__ import annotations

import json
import subprocess
import sys
from typing import Any

from gradelab.student.notebook import workspace
from gradelab.student.notebook.history import History

# Outside a kernel there is no shell, and a notebook's calls of these functions do nothing.
_shell = sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None
_history = History(_shell) if _shell else None


def set_up(exercise: str) -> None:
    """Unpack the handout if it is still a zip file, install what it needs, and work in its `exercises/`."""
    if _history:
        _history.exercise = exercise
        print(workspace.prepare(_shell, exercise))


def check(
    exercise: str = "",
    *,
    hint: bool = False,
    trace: bool = False,
    choice: object = None,
    seed: int = 0,
    show_all: bool = False,
) -> None:
    """Grade this notebook from top to bottom, with the cells that you have run since you saved it.

    In a notebook with numbered questions, `exercise` may name one of those, as in `check("q1")`.
    `hint=True` adds the next hint, and `trace=True` what each line did in a call that fails.
    `choice="B"` answers one of the exercise's multiple-choice questions instead.
    `seed=1`, or any other number, gives the checks other random inputs. `show_all=True` shows every failure.
    """
    if choice is None:
        _ask("check", exercise, hint=bool(hint), trace=bool(trace), seed=seed, show_all=bool(show_all))
    else:
        letters = choice if isinstance(choice, list | tuple | set) else [choice]
        _ask("answer", exercise, choice=" ".join(map(str, letters)))


def show_plot(exercise: str = "", *, seed: int = 0) -> None:
    """Draw the exercise's picture with the functions of this notebook."""
    _ask("plot", exercise, seed=seed)


def submit(exercise: str = "", *, anyway: bool = False) -> None:
    """Pack your saved answers into `submission.zip`, unless it would score less than you have seen.

    `anyway=True` writes it even then.
    """
    written = _ask("submit", exercise, anyway=bool(anyway)).get("written")
    if written and "google.colab" in sys.modules:
        from importlib import import_module

        import_module("google.colab.files").download(written)


def _ask(action: str, name: object, **options: object) -> dict[str, Any]:
    """Show grade.py's reply as the cell's output. Nothing is raised, so that "Run all" carries on."""
    if not _shell or not _history:
        return {}
    if not isinstance(name, str):
        print(f'Give the name in quotation marks: "{getattr(name, "__name__", name)}".')
        return {}
    root = workspace.find_course(_history.exercise or name)
    if root is None:
        print(workspace.NOT_FOUND, file=sys.stderr)
        return {}
    if workspace.has_exercise(root, name):
        _history.exercise = name
    request = {"action": action, "name": name, "unsaved": _history.unsaved(), "folder": _shell.starting_dir}
    command = [*workspace.grade_command(root), "from-kernel"]
    try:
        sent = json.dumps(request | options, default=str).encode()
        run = subprocess.run(command, input=sent, capture_output=True, cwd=root)
    except KeyboardInterrupt:
        print("Interrupted.", file=sys.stderr)
        return {}
    if run.returncode:
        print(run.stderr.decode(errors="replace").strip(), file=sys.stderr)
        return {}
    reply: dict[str, Any] = json.loads(run.stdout.splitlines()[-1])  # A grader may have printed too.
    _history.exercise = reply["exercise"]
    _shell.display_pub.publish(reply["display"])
    return reply
