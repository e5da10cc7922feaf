"""The same optimizers in PyTorch, Keras and Optax: theirs run here, and ours written for there."""

from .lookalikes import like
from .translation import Line, lines

__all__ = ["Line", "like", "lines"]
