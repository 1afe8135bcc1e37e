"""Ctrl-C prints no traceback, however early it comes."""

import pytest

# Python runs sitecustomize.py first. This one presses Ctrl-C when a chosen module is imported.
PRESS = """
    import os, signal, sys

    def press(event, arguments):
        if event == "import" and arguments[0] == {module!r}:
            try:
                os.kill(os.getpid(), signal.SIGINT)
            except KeyboardInterrupt as interrupt:
                raise {error} from interrupt

    sys.addaudithook(press)
"""


@pytest.mark.parametrize(
    ("module", "error"),
    [
        ("gradelab.bootstrap", "KeyboardInterrupt"),
        ("click", "KeyboardInterrupt"),
        ("pytest", "KeyboardInterrupt"),
        ("numpy", "ImportError"),  # As a compiled module reports an interrupted import.
    ],
)
def test_during_start_up(gradelab, course, write, tmp_path, module, error):
    write(tmp_path, {"sitecustomize.py": PRESS.format(module=module, error=error)})
    process = gradelab("--course", course, env={"PYTHONPATH": str(tmp_path)}, status=130)
    assert process.stderr in ("", "Error: Interrupted.\n")
