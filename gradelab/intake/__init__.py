"""Finds the file that answers each exercise, for `--submission`, `batch` and Gradescope alike.

`tree` and `contents` list what a student handed in. `names` and `code` say what a file looks like.
`finder` and `choosing` pick each answer, and `doubts` says what stays unclear. `reading` joins these steps.
"""
