"""Grades a class into an output folder: results, decisions, totals and pages."""
