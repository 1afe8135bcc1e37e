"""Runs a course's checks on a submission, and scores it. docs/architecture.md follows one through."""
