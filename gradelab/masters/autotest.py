"""Turns nbgrader's AUTOTEST comments into assertions, from the values that the solution gives."""

import hashlib
from collections.abc import Callable
from pathlib import Path
from typing import Any

import yaml
from jinja2 import Template, TemplateError
from msgspec.structs import replace

from gradelab.masters.cases import Effect
from gradelab.masters.model import AUTOTEST, Cell
from gradelab.support.errors import InputError


def with_autotests(cells: list[Cell], path: Path, run: Callable[[str], Effect]) -> list[Cell]:
    """`run` runs code where the solution's earlier cells have run."""
    file = path.with_name("autotests.yml")
    try:
        kernels = yaml.safe_load(file.read_text("utf-8-sig"))
        settings = kernels.get("python3") or kernels["python"]
        return [_instantiated(cell, settings, run) if cell.is_code else cell for cell in cells]
    except (OSError, LookupError, AttributeError, TemplateError, yaml.YAMLError) as error:
        raise InputError(f"{path.name} uses AUTOTEST, and {file} cannot be used: {error!r}") from error


def _instantiated(cell: Cell, settings: dict[str, Any], run: Callable[[str], Effect]) -> Cell:
    def value_of(code: str) -> str:
        if (effect := run(code)).error:
            raise InputError(f"The solution cannot give the AUTOTEST of {code} a value. {effect.error}")
        return effect.value.strip('"').strip("'") or "None" * (not effect.value)

    lines, pending = [], []
    for line in cell.text.split("\n"):
        if not (request := AUTOTEST.match(line)):
            lines.append(line)
            pending.append(line)
            continue
        run("\n".join([*pending, settings.get("setup", "")]))
        lines.append(settings.get("setup", ""))  # Each time, since the first may be among the hidden lines.
        pending = []
        for snippet in filter(None, map(str.strip, request[2].split(";"))):
            kind = value_of(_filled(settings["dispatch"], snippet=snippet))
            for template in settings["templates"].get(kind) or settings["templates"]["default"]:
                code = _filled(settings["normalize"], snippet=_filled(template["test"], snippet=snippet))
                if "HASHED" in request[1]:
                    salt = hashlib.sha256(f"{cell.id}{code}".encode()).hexdigest()[:5]
                    code = _filled(settings["hash"], snippet=code, salt=salt)
                message = _filled(template["fail"], snippet=snippet).replace('"', '\\"')
                lines.append(_filled(settings["check"], snippet=code, value=value_of(code), message=message))
    run("\n".join(pending))
    if any(map(AUTOTEST.match, cell.text.split("\n"))):
        lines.append(settings.get("success", ""))
    return replace(cell, source="\n".join(lines))


def _filled(template: str, **values: str) -> str:
    return str(Template(template).render(values))
