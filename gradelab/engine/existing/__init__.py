"""Test files that were written for plain pytest: which run inside the sandbox, and how they are run there."""
