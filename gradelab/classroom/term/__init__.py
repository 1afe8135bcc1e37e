"""What a whole term needs beyond single batches: Canvas, slip days, and similar answers."""
