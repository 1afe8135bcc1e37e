"""What people decided: at the review desk, in a file of adjustments, or with an option of batch."""
