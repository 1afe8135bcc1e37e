"""A platform's gradebook: reading it, matching students to it, and filling it in."""
