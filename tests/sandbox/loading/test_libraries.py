"""pandas, scikit-learn and PyTorch in a confined child, with a course that declares them."""

import json
from importlib.util import find_spec
from textwrap import dedent

import pytest

GRADER = """
def test_it_is_preloaded(student):
    assert student.WAS_LOADED

def test_it_works(student):
    assert student.work()

def test_it_is_seeded(student, note):
    note("draw", student.draw())
"""
ANSWERS = {
    "pandas": """
        import pandas as pd

        def work():
            pd.DataFrame({"day": pd.date_range("2026-01-01", periods=3, tz="Europe/Oslo")}).to_csv("days.csv")
            return len(pd.read_csv("days.csv").merge(pd.read_csv("days.csv")).describe()) > 0

        def draw():
            return int(pd.Series(range(10**6)).sample(1).iloc[0])
    """,
    "sklearn": """
        from sklearn.cluster import KMeans
        from sklearn.datasets import load_iris
        from sklearn.ensemble import HistGradientBoostingClassifier, RandomForestClassifier
        from sklearn.model_selection import cross_val_score, train_test_split

        def work():
            X, y = load_iris(return_X_y=True)
            KMeans(3, n_init=1).fit(X)
            HistGradientBoostingClassifier(max_iter=2).fit(X, y)
            return bool(cross_val_score(RandomForestClassifier(5, n_jobs=-1), X, y, n_jobs=-1).mean() > 0.8)

        def draw():
            return train_test_split(list(range(10**5)), test_size=1)[1][0]
    """,
    "torch": """
        import torch
        from torch import nn
        from torch.utils.data import DataLoader

        def work():
            model = nn.Sequential(nn.Conv2d(1, 4, 3), nn.Dropout(), nn.Flatten(), nn.Linear(144, 1))
            optimizer = torch.optim.Adam(model.parameters())
            for batch in DataLoader(torch.randn(64, 1, 8, 8), batch_size=16, shuffle=True):
                model(batch).backward(torch.ones(16, 1))
                optimizer.step()
            torch.save(model.state_dict(), "model.pt")
            model.load_state_dict(torch.load("model.pt"))
            return model[0].weight.grad is not None and not torch.cuda.is_available()

        def draw():
            return torch.rand(1).item()
    """,
}
# A wrong answer must be scored, so a library's own look at the machine must not count as a refusal.
WRONG = "\ndef test_it_is_wrong(student):\n    assert not student.work()\n"


@pytest.mark.parametrize("package", ANSWERS)
def test_a_declared_package_is_preloaded_works_and_is_seeded(package, tmp_path, write, grade):
    if not find_spec(package):
        pytest.skip(f"needs {package}")
    answer = f"import sys\nWAS_LOADED = {package!r} in sys.modules\n{dedent(ANSWERS[package])}"
    files = {"exercises/task.py": answer, "graders/test_task.py": GRADER + WRONG}
    course = write(tmp_path, files | {"pyproject.toml": f"tool.gradelab.packages = [{package!r}, 'absent']"})
    first = grade("--course", course, "--seed", 1)[0]["exercises"][0]
    assert [check["outcome"] for check in first["checks"]] == ["passed"] * 3 + ["failed"], json.dumps(first)
    assert (first["refused"], first["skipped_lines"]) == ([], [])

    (course / "pyproject.toml").unlink()  # A package that the course does not declare gives the same result.
    assert grade("--course", course, "--seed", 1)[0]["exercises"][0] == first
