"""Lesson 01: from a network's outputs to a class."""
