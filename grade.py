"""Grade the exercises: `python grade.py`. For everything else: `python grade.py --help`."""

from pathlib import Path

from gradelab.bootstrap import run

if __name__ == "__main__":
    run(Path(__file__).resolve().parent)
