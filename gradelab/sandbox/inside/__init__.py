"""Runs tests that were written for other tools in the child, beside the answer."""
