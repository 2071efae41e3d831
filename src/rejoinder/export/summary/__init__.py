"""The summary of a thread: what it says, and its layouts for the terminal and Markdown."""
