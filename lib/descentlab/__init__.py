"""The mathematics of Descent Lab. For the sliders and pictures, import `descentlab.labs`."""

from . import schedules
from .activations import (
    UNDECIDED,
    decide,
    log_softmax,
    logsig,
    logsig_slope,
    normalize,
    one_hot,
    relu,
    relu_slope,
    softmax,
)
from .batches import batches
from .convergence import convergence_map
from .data.catalogue import load
from .data.dataset import Dataset, Part
from .data.table import open_table, read_table
from .descent import Run, descend
from .exercises import check, hint
from .frameworks import like
from .history import History
from .landscapes import surface
from .losses import cross_entropy
from .network import MLP
from .optimizers import (
    Adagrad,
    Adam,
    AdamW,
    GradientDescent,
    HeavyBall,
    Momentum,
    Nesterov,
    RMSProp,
)
from .rule import Optimizer, Stepper
from .surfaces import Surface
from .training import Training, train

__all__ = [
    "MLP",
    "UNDECIDED",
    "Adagrad",
    "Adam",
    "AdamW",
    "Dataset",
    "GradientDescent",
    "HeavyBall",
    "History",
    "Momentum",
    "Nesterov",
    "Optimizer",
    "Part",
    "RMSProp",
    "Run",
    "Stepper",
    "Surface",
    "Training",
    "batches",
    "check",
    "convergence_map",
    "cross_entropy",
    "decide",
    "descend",
    "hint",
    "like",
    "load",
    "log_softmax",
    "logsig",
    "logsig_slope",
    "normalize",
    "one_hot",
    "open_table",
    "read_table",
    "relu",
    "relu_slope",
    "schedules",
    "softmax",
    "surface",
    "train",
]
