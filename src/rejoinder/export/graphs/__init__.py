"""The formats of argument graphs, all written from the view in `graph`."""
