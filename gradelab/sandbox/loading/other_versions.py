"""Tells an error that may come of a library's version from a slip such as `np.zeroes`."""

import re
import sys
from types import ModuleType

# How NumPy and scikit-learn say that something worked in an earlier version.
CHANGE_NOTICE = re.compile(r"(was|has been) removed|was a deprecated alias|migration_guide")
# What NumPy has dropped since 1.26, or has deprecated, and gives no such notice for.
DROPPED_FUNCTIONS = ("NAN", "cumproduct", "fix", "in1d", "msort", "product", "row_stack", "trapz")
DROPPED_METHODS = ("itemset", "newbyteorder", "ptp", "tostring")
# Releases up to 2.2 added functions that a student may well use. Those from then until 2.4 added none.
RECENT_NUMPY = "2.2.0"


def may_work_in_another_version(error: BaseException, message: str) -> bool:
    import numpy as np  # Only a child calls this. Showing stored results needs no NumPy.

    match error:
        case AttributeError() | ImportError() | ValueError() if CHANGE_NOTICE.search(message):
            return True
        case AttributeError(obj=np.ndarray()):
            return error.name in DROPPED_METHODS
        case AttributeError(obj=ModuleType(__name__="numpy" | "numpy.linalg" | "numpy.random")):
            return error.name in DROPPED_FUNCTIONS or np.lib.NumpyVersion(np.__version__) < RECENT_NUMPY
        # Of other libraries we know no history, so any name that they lack is in doubt.
        case AttributeError(obj=ModuleType() as module):
            return _is_installed(module)
        case ImportError(name=str(name)) if name in sys.modules:
            return _is_installed(sys.modules[name])
    return False


def _is_installed(module: ModuleType) -> bool:
    name, file = (str(getattr(module, each, "")) for each in ("__name__", "__file__"))
    return name.partition(".")[0] in sys.stdlib_module_names or "-packages" in file
