"""Turns what was handed in into a `Submission`, for `batch`, Gradescope and a student's own folder alike.

`tree` and `contents` list the files, without the `clutter`. `finder` says which could answer each exercise,
going by their `names` and the course's `stubs`. `copies` takes the plainest as the answer, and `doubts`
lists what was not graded. `reading` joins these steps. Nothing tries to tell which of two copies is meant:
each is graded, and `weighing` compares the scores.
"""
