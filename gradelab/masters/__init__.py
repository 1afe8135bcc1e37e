"""nbgrader's and Otter's master notebooks as exercises. See docs/nbgrader-otter.md."""
