import json

import pytest

from tests.masters.notebooks import NBGRADER, NBGRADER_FILES, OTTER, OTTER_FILES, saved


@pytest.fixture(scope="session")
def room(tmp_path_factory, write, gradelab):
    """A course of both sample masters in course/, and its handout in handout/. Tests change neither."""
    room = tmp_path_factory.mktemp("masters")
    write(room / "ps1", NBGRADER_FILES | {"ps 1.ipynb": saved(NBGRADER), "submitted/kim/ps 1.ipynb": b"{}"})
    write(room / "lab", OTTER_FILES | {"lab.ipynb": saved(OTTER)})
    gradelab("init", "course", "--from", "ps1/ps 1.ipynb", "lab/lab.ipynb", cwd=room)
    gradelab("handout", "--course", "course", "--out", "handout", cwd=room)
    return room


@pytest.fixture(scope="session")
def released(room):
    return {
        path.stem: json.loads(path.read_bytes())["cells"] for path in room.glob("handout/exercises/*.ipynb")
    }
