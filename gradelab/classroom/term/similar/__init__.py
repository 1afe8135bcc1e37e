"""Ranks pairs of answers for a person to look at. It changes no score, and students see nothing of it."""
