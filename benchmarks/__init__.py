"""Measurements of speed and endurance, for Linux. Run each as `python -m benchmarks.NAME`."""
