"""The recipes of the two papers' systems."""
