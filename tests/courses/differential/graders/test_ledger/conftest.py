import ledger
import pytest


@pytest.fixture
def account():
    return ledger.Account(10)
