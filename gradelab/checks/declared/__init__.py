"""Checks that are drawn from a function's declared inputs.

`inputs`, `domains` and `edges` draw values. A `contract` makes a suite of `cases` from them, and
`examples` stores one for practice. `verifying` runs a suite, for the pytest functions in `ready_made`.
After a failure, `diagnosis` words the message with what `recognition` and `clues` find. `exercise` is
the fixture, and `key` is what it keeps between submissions.
"""
