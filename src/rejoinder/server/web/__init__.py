"""The web app: its HTTP API, its library of threads, and its page."""
