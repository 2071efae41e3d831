"""Fitting the word vectors, the word classes and the small networks that insight ships with."""
