"""Working out the cause of a failure, in ways that cost a right answer nothing."""

from contextlib import contextmanager, suppress

from gradelab import agree, close, common, fail

VAGUE = (None, common.CONSTANT_FACTOR, common.CONSTANT_OFFSET)


def example(function, arguments, expected, mistakes=None, otherwise=None):
    """Check a worked example. `mistakes` lists the results of each; any other is put down to `otherwise`."""
    wrong = {mistake: list(map(_returning, results)) for mistake, results in (mistakes or {}).items()}
    with suspect({}, otherwise):
        agree(function, _returning(expected), arguments, mistakes=wrong)


@contextmanager
def suspect(clues, otherwise=None):
    """Give a vague failure the first mistake in `clues` whose function is true, or else `otherwise`."""
    try:
        yield
    except AssertionError as failure:
        if getattr(failure, "mistake", None) in VAGUE:
            for mistake, clue in clues.items():
                if _holds(clue):
                    fail(str(failure), mistake)
            if otherwise:
                fail(str(failure), otherwise)
        raise


def right_on(function, reference, *calls, part=None):
    """A clue: the function is right on these calls, or at least the item `part` of each result is."""

    def is_right(arguments):
        actual, expected = arguments.on(function), arguments.on(reference)
        return close(actual, expected) if part is None else close(actual[part], expected[part])

    return lambda: all(map(is_right, calls))


def built_on(check, foundations, *fixtures):
    """Run `check`. If it fails, and so does the check of a function that it builds on, report that one."""
    with suppress(AssertionError):
        return check()
    for foundation in foundations:
        try:
            foundation(*fixtures)
        except AssertionError:
            raise
        except Exception:
            continue  # Had the answer called that function, it would have raised too.
    check()  # Again, because a failure is listed under the function that was called last.


def _returning(value):
    return lambda *_, **__: value


def _holds(clue):
    with suppress(Exception):
        return clue()
