"""Writing, proving and packing a course."""
