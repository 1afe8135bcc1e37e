"""Loads an answer: from its files to a module in a child, with an account of what went wrong."""
