"""Lesson 04: batch, stochastic and mini-batch descent."""
