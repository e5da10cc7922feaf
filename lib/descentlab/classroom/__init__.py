"""The `descentlab` command: hand out the lessons, present one, or publish them all."""
