"""Keeps luck and a busy machine out of the verdicts of property-based tests."""

import os
from typing import Any


def steady_hypothesis(hypothesis: Any) -> None:
    """Each answer then meets the same examples, with no deadline on the wall clock and no stored failures."""
    os.environ["HYPOTHESIS_STORAGE_DIRECTORY"] = os.devnull
    hypothesis.settings.register_profile(
        "default", deadline=None, database=None, suppress_health_check=[hypothesis.HealthCheck.too_slow]
    )
    hypothesis.settings.load_profile("default")
    hypothesis.core.global_force_seed = 0
