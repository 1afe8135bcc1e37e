"""Installed packages in a child: preloading them, timing their import, and fitting them to the sandbox."""

import os
import sys
import threading
from collections.abc import Callable, Iterable
from contextlib import suppress
from importlib import import_module
from typing import Any

ENGINE = os.path.dirname(os.path.dirname(os.path.dirname(__file__)))
# The parts of a package that most answers use, and that importing the package does not load.
COMMON_PARTS = {
    "scipy": "linalg optimize sparse special",
    "sklearn": "base datasets ensemble linear_model metrics model_selection pipeline preprocessing",
}

_patches: dict[str, Callable[[Any], object]] = {}
_importing: set[int] = set()  # The threads that are importing an installed package.
_seed = 0


def patch(name: str, change: Callable[[Any], object]) -> None:
    """Apply `change` to a module now, or as soon as it is imported."""
    if name in sys.modules:
        change(sys.modules[name])
    else:
        _patches[name] = change


def is_importing() -> bool:
    return threading.get_ident() in _importing


class ImportWatch:
    """Wraps the one function of Python's through which every import of a new module goes."""

    def __init__(self) -> None:
        self.reset()

    def reset(self) -> None:
        # Says whether a module is an installed one. It may raise, to keep the module from being imported.
        self.is_library: Callable[[str], bool] = lambda name: True
        self.on_import: Callable[[bool], None] = lambda has_begun: None

    def install(self) -> None:
        machinery: Any = sys.modules["_frozen_importlib"]
        self._find_and_load = machinery._find_and_load
        machinery._find_and_load = self._import
        patch("multiprocessing.context", _lock_with_threads)
        # There is no screen, whichever backend an answer asks for.
        patch("matplotlib", lambda module: setattr(module, "use", lambda *_, **__: None))
        patch("threadpoolctl", _find_no_thread_pools)
        patch("torch", lambda _: seed(_seed))

    def _import(self, name: str, *rest: object) -> object:
        is_outermost = name not in sys.modules and not is_importing() and self.is_library(name)
        if is_outermost:
            _importing.add(threading.get_ident())
            self.on_import(True)
        try:
            is_new = name not in sys.modules
            module = self._find_and_load(name, *rest)
            if is_new and name in _patches:
                _patches.pop(name)(module)
            return module
        finally:
            if is_outermost:
                _importing.discard(threading.get_ident())
                self.on_import(bool(_importing))


IMPORTS = ImportWatch()


def _lock_with_threads(context: Any) -> None:
    """multiprocessing's ThreadPool takes locks made for processes, which need files outside the sandbox."""

    def maker(name: str) -> Callable[..., Any]:
        return lambda _, *arguments, **keywords: getattr(threading, name)(*arguments, **keywords)

    for name in ("Lock", "RLock", "Semaphore", "BoundedSemaphore", "Condition", "Event"):
        setattr(context.BaseContext, name, maker(name))


def _find_no_thread_pools(threadpoolctl: Any) -> None:
    """scikit-learn looks for them in /proc, which is closed. Each library has one thread here anyway."""
    threadpoolctl.ThreadpoolController._load_libraries = lambda _: None


def seed(value: int) -> None:
    """Seeds PyTorch, now or once it is imported. pandas, SciPy and scikit-learn use NumPy's generator."""
    global _seed
    _seed = value
    if generator := getattr(sys.modules.get("torch"), "default_generator", None):
        generator.manual_seed(value)


def preload(packages: Iterable[str]) -> None:
    """Import these once, for every child that is forked afterwards."""
    for package in packages:
        # If it is missing or broken, the answer that imports it is told so.
        with suppress(Exception):
            module = import_module(package)
            for part in COMMON_PARTS.get(package, "").split():
                import_module(f"{package}.{part}")
            if package in WARM_UPS:
                WARM_UPS[package](module)


def _warm_torch(torch: Any) -> None:
    """The first optimizer imports a second's worth of modules. backward() may start threads, so it waits."""
    layer = torch.nn.Linear(2, 2)
    layer(torch.ones(2, 2)).sum()
    torch.optim.SGD(layer.parameters(), lr=0.1).step()


def _warm_pandas(pandas: Any) -> None:
    frame = pandas.DataFrame({"group": ["a", "b"], "value": [1.0, None]})
    repr(frame.merge(frame).fillna(0).groupby("group").mean())


def _warm_matplotlib(matplotlib: Any) -> None:
    import_module("matplotlib.pyplot").switch_backend("agg")


WARM_UPS = {"matplotlib": _warm_matplotlib, "torch": _warm_torch, "pandas": _warm_pandas}
