import unittest
from pathlib import Path

import pytest
from ledger import Account, Overdrawn, ordered, read_amounts, total

from .rules import CASES, forbid


def test_cases():
    for amounts, expected in CASES:
        assert total(amounts) == expected


@pytest.mark.parametrize(("amounts", "expected"), [([0.1, 0.2], 0.3), ([5], 5)])
def test_total(amounts, expected):
    assert total(amounts) == expected


def test_sorts_by_hand():
    with forbid("sorted"):
        result = ordered([2, 3, 1])
    assert list(result) == [1, 2, 3]


def test_withdraw(account):
    account.withdraw(4)
    assert account == Account(6) != Account(7)
    with pytest.raises(Overdrawn):
        account.withdraw(7)


def test_file_beside_the_test():
    assert read_amounts(Path(__file__).with_name("amounts.txt")) == [4, 5]


def test_temporary_file(tmp_path):
    (tmp_path / "in.txt").write_text("7\n8\n")
    assert read_amounts(tmp_path / "in.txt") == [7, 8]


class Subtests(unittest.TestCase):
    def test_each(self):
        for number in (1.005, 2):
            with self.subTest(number):
                self.assertEqual(total([number]), round(number, 2))
