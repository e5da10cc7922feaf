"""Lesson 02: contours, and how large a step may be."""
