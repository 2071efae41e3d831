"""The systems of the two papers, to compare with."""
