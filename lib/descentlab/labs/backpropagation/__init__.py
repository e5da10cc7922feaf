"""Lesson 08: the forward and the backward pass."""
