"""A clean Python environment for each grader, with compiled bytecode and the same NumPy."""

import subprocess
import sys
from functools import cache
from importlib.metadata import version
from pathlib import Path
from platform import python_version

ROOT = Path(__file__).resolve().parents[1]
HOME = ROOT / ".benchmarks" / python_version()
RELEASE = "5aa51f6"  # 0.1.0

# What a user would get from this checkout now: a wheel, not an editable install.
OURS = ["--reinstall-package=gradelab"]
REQUIREMENTS = {
    "gradelab": [*OURS, str(ROOT)],
    "gradelab-dask": [*OURS, f"{ROOT}[dask]"],
    "release": [f"gradelab @ git+{ROOT.as_uri()}@{RELEASE}"],
    "gradescope-utils": ["gradescope-utils"],
    "otter-grader": ["otter-grader", "ipykernel"],
    "nbgrader": ["nbgrader"],
    "compare50": ["compare50", "setuptools<80"],
}


@cache
def programs(name: str) -> Path:
    """The bin folder of an environment, which is installed on first use and kept."""
    folder = HOME / name
    if not folder.exists():
        _uv("venv", f"--python={sys.executable}", str(folder))
    numpy = f"numpy=={version('numpy')}"
    _uv("pip", "install", "--compile-bytecode", f"--python={folder}", numpy, *REQUIREMENTS[name])
    return folder / "bin"


def installed_version(package: str) -> str:
    [record] = (HOME / package).glob(f"lib/*/site-packages/{package.replace('-', '_')}-*.dist-info")
    return record.stem.rpartition("-")[2]


def _uv(*arguments: str) -> None:
    subprocess.run([sys.executable, "-m", "uv", "--quiet", *arguments], check=True)
