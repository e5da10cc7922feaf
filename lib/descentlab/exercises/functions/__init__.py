"""The exercises in which the student writes a function."""
