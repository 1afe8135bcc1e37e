"""Canvas without files: `pull` fetches an assignment, and `push` posts its totals and feedback."""
