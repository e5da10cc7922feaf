"""Lessons 09, 10 and 12: training networks on data."""
