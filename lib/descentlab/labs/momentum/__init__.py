"""Lesson 03: momentum."""
