"""From bytes to lines, records and rows, whatever format they turn out to be in."""
