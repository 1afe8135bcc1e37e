"""Which modules a file imports, found without compiling it."""

import re

from gradelab.errors import InputError
from gradelab.text import decode

_IMPORT = re.compile(
    r"""\bfrom[ \t]+(?P<package>[\w.]{1,200})[ \t]+import\b[ \t]*(?P<names>\([^()]*\)|[\w \t,]*)
      | \bimport[ \t]+(?P<modules>[\w \t,.]+)
      | \b(?:import_module|__import__)\(\s*["'](?P<named>\w+)""",
    re.VERBOSE,
)


def imported_by(data: bytes) -> set[str]:
    """Top-level names. `.helper` and `exercises.helper` both mean the file `helper.py` next door."""
    try:
        text = decode(data, "The file")
    except InputError:
        return set()  # The engine tells the student.
    paths = []
    for match in _IMPORT.finditer(re.sub(r"\\(?:\r\n?|\n)", " ", text)):
        if match["package"]:
            names = re.findall(r"\w+", match["names"]) if match["package"] in (".", "exercises") else [""]
            paths += [f"{match['package']}.{name}" for name in names]
        else:
            paths += re.findall(r"(?:^|,)\s*([\w.]+)", match["modules"] or match["named"])
    return {path.removeprefix("exercises.").lstrip(".").partition(".")[0] for path in paths}
