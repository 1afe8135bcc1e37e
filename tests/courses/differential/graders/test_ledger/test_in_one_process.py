import asyncio
import doctest
import inspect
import io
import runpy
import subprocess
import sys
import unittest

import ledger
import pytest

DOUBLE = ledger.total([21, 21])


class Premium(ledger.Account):
    def fee(self):
        return 1


@pytest.mark.parametrize("number", [DOUBLE, DOUBLE // 2])
def test_computed_on_import(number):
    assert number % 21 == 0


def test_subclass():
    (account := Premium(5)).withdraw(2)
    assert account.balance == 2


def test_doctests():
    assert doctest.testmod(ledger) == (0, 1)


def test_source():
    assert "numpy" not in inspect.getsource(ledger)


def test_runpy(monkeypatch, capsys):
    monkeypatch.setattr("sys.stdin", io.StringIO("1\n2\n"))
    runpy.run_path(ledger.__file__, run_name="__main__")
    assert capsys.readouterr().out == "3\n"


def test_script():
    done = subprocess.run([sys.executable, ledger.__file__], input="3\n4\n", capture_output=True, text=True)
    assert done.stdout == "7\n"


class Later(unittest.IsolatedAsyncioTestCase):
    async def test_await(self):
        self.assertEqual(await asyncio.wait_for(ledger.total_later([1, 1]), 60), 2)
