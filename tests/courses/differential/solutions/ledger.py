"""A small account book.

>>> total([1, 2])
3
"""

import sys

from rounding import cents


class Overdrawn(Exception):
    pass


class Account:
    def __init__(self, balance=0):
        self.balance = balance

    def fee(self):
        return 0

    def withdraw(self, amount):
        if amount + self.fee() > self.balance:
            raise Overdrawn(amount)
        self.balance -= amount + self.fee()

    def __eq__(self, other):
        return isinstance(other, Account) and self.balance == other.balance


def total(amounts):
    return cents(sum(amounts))


def ordered(amounts):
    left = list(amounts)
    return [left.pop(left.index(min(left))) for _ in range(len(left))]


def read_amounts(path):
    with open(path) as file:
        return [int(line) for line in file]


async def total_later(amounts):
    return total(amounts)


if __name__ == "__main__":
    print(total(map(int, sys.stdin)))
