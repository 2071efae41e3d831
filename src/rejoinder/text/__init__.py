"""Sentences, quotations, code and language in a post's text."""
