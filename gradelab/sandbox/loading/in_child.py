"""The answer as the child holds it."""

import os
import sys
from collections.abc import Callable
from types import ModuleType
from typing import Any

from msgspec import msgpack
from msgspec.structs import replace

from gradelab.sandbox.child.guard import GUARD
from gradelab.sandbox.child.left_out import watch_for
from gradelab.sandbox.launch.process import OUT_OF_MEMORY
from gradelab.sandbox.loading.libraries import IMPORTS
from gradelab.sandbox.loading.loader import Loader
from gradelab.sandbox.loading.program import Loaded, Program
from gradelab.sandbox.loading.refusals import LEFT_OUT
from gradelab.sandbox.loading.workspace import unpack

_decode_program = msgpack.Decoder(Program).decode


class LoadedAnswer:
    """Made from the values of a load request. `notify` sends plain scalars to the grader at any moment."""

    def __init__(self, notify: Callable[..., None], encoded_program: bytes) -> None:
        self._notify, self._program = notify, _decode_program(encoded_program)
        self._scratch = os.getcwd()
        os.chdir(home := unpack(self._program, self._scratch))
        sys.argv = [os.path.basename(self._program.path)]
        self._loader = Loader(self._program, home)
        self._loader.interruptions = (MemoryError,)
        self.filenames = self._loader.filenames
        GUARD.on_refusal = self._report_refusal
        if self._program.left_out:
            watch_for(self._program.left_out, lambda: self._report_refusal(LEFT_OUT))
        IMPORTS.is_library, IMPORTS.on_import = self._is_library, lambda begun: notify("importing", begun)
        # If a statement never ends, the grader then knows which one to leave out.
        self._loader.announce = lambda step: notify("statement", step.path, step.position)
        self.module, self._loaded = ModuleType(self._program.name), Loaded()
        try:
            if self._program.runs_on_load:
                self._loader.modules.install()
                self.module, self._loaded = self._loader.load()
        except MemoryError:  # What the statement took may still be held, so a new child starts without it.
            os._exit(OUT_OF_MEMORY)
        self._loader.announce = lambda step: None

    def reply(self) -> Any:
        """What the grader is told of the load."""
        for mishap in self._loaded.mishaps:
            if mishap.raised:  # MessagePack takes only proper Unicode.
                message = mishap.raised.message.encode(errors="backslashreplace").decode()
                mishap.raised = replace(mishap.raised, message=message)
        return msgpack.encode(self._loaded)

    def fresh_module(self) -> ModuleType:
        """A second copy of the module, which no call has touched."""
        return self._loader.fresh_module()

    def close(self) -> None:
        """Undo the load. Only the fork server's rehearsal needs this: a child is simply ended."""
        sys.meta_path.remove(self._loader.modules)
        del sys.modules[self._program.name]
        IMPORTS.reset()
        os.chdir(self._scratch)

    def _report_refusal(self, what: str) -> None:
        if self._loader.running:
            self._loader.note_refusal(what)
        else:
            self._notify("refused", what)

    def _is_library(self, name: str) -> bool:
        """Raises if the answer asks for a package that is installed here, but not where it will be marked."""
        if self._loader.modules.path_of(name) is not None:
            return False
        top, available = name.partition(".")[0], self._program.modules
        if available and top not in available and any(top in text for text in self._program.sources.values()):
            raise ModuleNotFoundError(f"No module named {top!r}", name=top)
        return True


def load_request(name: str, source: str) -> list[Any]:
    """The values of a request to load one module, for the fork server's rehearsal."""
    usual_start = '"""A docstring."""\nimport numpy as np\n'
    return [msgpack.encode(Program(name, {f"{name}.py": usual_start + source}))]
