"""Posts, units and links as rows."""
