"""Does to its arguments everything that the stand-in must carry across."""

from collections import namedtuple

import numpy as np

RATE = 0.25
kept = []
buffer = np.zeros(3)


class LateError(KeyError):
    pass


class Counter:
    def __init__(self, start):
        self.count = start

    def add(self, amount=1):
        self.count += amount
        return self

    def __len__(self):
        return self.count

    def __iter__(self):
        return iter(range(self.count))


def echo(value):
    return value


def named_pair():
    return namedtuple("Pair", "w b")(np.ones(2), np.float32(0.5))


def scribble(array, items, table):
    array += 1
    items.append(array)
    table["inner"][0] = -1


def draw(rng):
    return rng.random(), rng.spawn(1)[0].random()


def keep(array):
    kept.append(array)


def read_kept(array):
    return kept[-1] is array, kept[-1].sum()


def view_of_buffer(value):
    buffer[:] = value
    return buffer[:2]


def step_twice(weights, step):
    step(weights)
    snapshot = weights.copy()
    weights *= 10
    return snapshot, step(weights)


def survive(callback):
    try:
        callback()
    except ZeroDivisionError:
        return "caught"


def raise_own():
    raise LateError("late")


def count_of(counter):
    return counter.count


def global_draw():
    return np.random.random()


def echo_rate():
    return echo(RATE)
