"""Fixtures that run the real command line."""

import json
import os
import re
import shutil
import signal
import subprocess
import sys
import tempfile
import textwrap
from pathlib import Path

import pytest

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # Tests run side by side, one to a core.
# A test run that was started in the background ignores Ctrl-C, and so would the commands that it starts.
signal.signal(signal.SIGINT, signal.default_int_handler)
ROOT = Path(__file__).resolve().parents[1]

pytest_plugins = ["tests.handouts"]
collect_ignore = ["courses"]  # Their graders are input to the tests.


class Wrapped(str):
    """Output in which a phrase is found wherever its line was broken, which may depend on a path's length."""

    def __contains__(self, phrase):
        return super().__contains__(phrase) or phrase in re.sub(r"\n +", " ", self)


@pytest.fixture(scope="session")
def gradelab(tmp_path_factory):
    """`gradelab(*args)` runs grade.py, away from the checkout, and returns the finished process."""

    def run(*args, status=0, cwd=None, env=None, script=ROOT / "grade.py", prefix=(), **options):
        process = subprocess.run(
            [*prefix, sys.executable, str(script), *map(str, args)],
            cwd=cwd or tmp_path_factory.mktemp("cwd"),
            env=os.environ | (env or {}),
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            timeout=500,
            **options,
        )
        process.stdout, process.stderr = Wrapped(process.stdout), Wrapped(process.stderr)
        assert "Traceback (most recent" not in process.stderr, process.stderr
        assert status is None or process.returncode == status, process.stdout + process.stderr
        return process

    return run


@pytest.fixture(scope="session")
def validate():
    """`validate(report)` checks a report against the published schema, and returns it."""
    import jsonschema

    validator = jsonschema.Draft202012Validator(json.loads((ROOT / "docs/report.schema.json").read_text()))

    def run(report):
        validator.validate(report)
        return report

    return run


@pytest.fixture(scope="session")
def grade(gradelab, validate, tmp_path_factory):
    """`grade(*args)` grades, and returns the validated report and the screen."""

    def run(*args, **options):
        path = tmp_path_factory.mktemp("report") / "report.json"
        process = gradelab(*args, "--json", path, **options)
        return validate(json.loads(path.read_bytes())), process.stdout

    return run


@pytest.fixture(scope="session")
def write():
    """`write(folder, {"a/b.py": text or bytes})` makes the files, dedenting text, and returns the folder."""

    def run(folder, files):
        for name, content in files.items():
            path = folder / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content if isinstance(content, bytes) else textwrap.dedent(content).encode())
        return folder

    return run


@pytest.fixture
def public_folder():
    """pytest's own temporary folders are closed to other users."""
    folder = Path(tempfile.mkdtemp(prefix="test é "))
    folder.chmod(0o755)
    yield folder
    shutil.rmtree(folder)
