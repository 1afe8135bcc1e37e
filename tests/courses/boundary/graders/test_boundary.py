"""Checks that hold of a real module, and so must hold of its stand-in."""

import numpy as np
import pytest

from gradelab import replacing

PLAIN = [None, True, -(10**40), 1.5, 2j, "é\ud800", b"\0", (1, [2, {"a": {3}}]), np.int8(3), "x" * 5000]


@pytest.mark.parametrize("value", PLAIN, ids=map(str, range(len(PLAIN))))
def test_plain_data(student, value):
    result = student.echo(value)
    assert (type(result), result) == (type(value), value)


@pytest.mark.parametrize("dtype", [bool, "uint8", ">i4", "float32", complex])
def test_arrays(student, dtype):
    array = np.arange(24).reshape(2, 3, 4).astype(dtype)[:, ::2].T
    assert student.echo(array) is array
    assert student.echo([array.copy()])[0].tobytes() == array.tobytes()


def test_named_tuple(student):
    w, b = student.named_pair()
    assert (w.tolist(), b, type(b)) == ([1, 1], 0.5, np.float32)


def test_constant(student):
    assert student.RATE == 0.25
    assert not hasattr(student, "absent")


def test_write_back(student):
    array, items, inner = np.zeros(3), [], np.zeros(2)
    student.scribble(array, items, {"inner": inner})
    assert (array.tolist(), inner.tolist()) == ([1, 1, 1], [-1, 0])
    assert items[0] is array


def test_generator_advances(student):
    rng, twin = np.random.default_rng(7), np.random.default_rng(7)
    for _ in range(2):
        assert student.draw(rng) == (twin.random(), twin.spawn(1)[0].random())
    assert rng.random() == twin.random()


def test_identity_lasts_for_the_check(student):
    array = np.ones(3)
    student.keep(array)
    for _ in range(40):
        student.echo(np.zeros(2))
    array *= 2
    assert student.read_kept(array) == (True, 6)


def test_a_returned_view_follows_its_base(student):
    earlier = student.view_of_buffer(1)
    student.view_of_buffer(2)
    assert earlier.tolist() == [2, 2]


def test_callback_writes_back(student):
    def step(given):
        assert given is weights
        given += 1
        return student.echo(given.sum())

    weights = np.zeros(2)
    snapshot, total = student.step_twice(weights, step)
    assert (snapshot.tolist(), total, weights.tolist()) == ([1, 1], 22, [11, 11])


def test_exceptions_cross_both_ways(student):
    assert student.survive(lambda: 1 / 0) == "caught"
    with pytest.raises(KeyError, match="late"):
        student.raise_own()


def test_instances(student):
    counter = student.Counter(1)
    assert counter.add(amount=2) is counter
    assert (counter.count, len(counter), list(counter)) == (3, 3, [0, 1, 2])
    counter.count = 9
    assert student.count_of(counter) == 9


def test_global_random_numbers(student, note):
    note("drawn", student.global_draw())
    assert student.global_draw() != student.global_draw()


def test_a_fixture_of_pytest(student, tmp_path):
    assert student.echo(tmp_path.name) == tmp_path.name


def test_names_are_replaced_for_one_call(student):
    assert replacing(student, "echo_rate", echo=lambda rate: -rate, RATE=3)() == -3
    with pytest.raises(ZeroDivisionError):
        replacing(student, "echo_rate", echo=lambda rate: rate / 0)()
    assert student.echo_rate() == 0.25
