"""Fingerprints of whatever can change a score."""

import hashlib
import os
import platform
import sys
from pathlib import Path

import msgspec

from gradelab.course.layout import Course
from gradelab.sandbox.launch.process import ENGINE


def fingerprint(*values: object) -> str:
    return hashlib.sha256(msgspec.msgpack.encode(values, order="deterministic")).hexdigest()[:32]


def content_hash(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def versions() -> dict[str, str]:
    """The version of the engine, of Python and of each installed package, by name."""
    packages = {}
    # Folder names say as much as importlib.metadata would, which opens a file for each.
    for folder in filter(os.path.isdir, reversed(sys.path)):
        for entry in os.listdir(folder):
            stem, suffix = os.path.splitext(entry)
            if suffix in (".dist-info", ".egg-info"):
                name, _, version = stem.partition("-")
                packages[name.lower()] = version
    # The engine's source stands for its version, since a checkout changes under one number.
    sources = {path.relative_to(ENGINE).as_posix(): path for path in Path(ENGINE).rglob("*.py")}
    engine = {name: path.read_bytes() for name, path in sources.items() if not name.startswith("bundled/")}
    return packages | {"gradelab": fingerprint(engine)[:12], "python": platform.python_version()}


def course_fingerprint(course: Course) -> str:
    return fingerprint(course.grading_files(), course.exercises, course.settings.limits)
