"""What a student does between receiving the handout and submitting."""
