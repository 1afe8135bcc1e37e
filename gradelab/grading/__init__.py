"""Runs a course's checks on a submission, under pytest, and scores them."""
