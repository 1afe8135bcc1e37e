"""Grade the exercises: `python grade.py`. For everything else: `python grade.py --help`."""

from pathlib import Path

try:
    from gradelab.bootstrap import run
except ModuleNotFoundError:
    raise SystemExit("gradelab is not here. Activate the environment in which you installed it.") from None

if __name__ == "__main__":
    run(Path(__file__).resolve().parent)
