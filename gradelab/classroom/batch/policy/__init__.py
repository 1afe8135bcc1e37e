"""From the points that work earned to the total that counts."""
