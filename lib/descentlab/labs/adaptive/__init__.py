"""Lessons 05 to 07: Adagrad, RMSProp and Adam."""
