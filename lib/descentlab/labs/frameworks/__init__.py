"""Lesson 11: PyTorch, Keras and Optax."""
