"""Losses of two parameters: named and typed surfaces, runs on them, verdicts and maps."""
