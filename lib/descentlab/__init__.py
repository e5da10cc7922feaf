"""The mathematics of Descent Lab. For the sliders and pictures, import `descentlab.labs`."""

from .common.blocks import step_in_blocks
from .common.browser import in_browser
from .common.cells import explain_browser_limits
from .common.memory import keep_freed_memory
from .common.threads import training_threads
from .comparing import Comparison, compare
from .core import attention, convolution, layers, schedules, training
from .core.activations import (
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
from .core.architectures import CNN, Transformer
from .core.base_optimizer import Optimizer
from .core.curvature import Newton, hessian, sharpness
from .core.datasets import Dataset, Part
from .core.history import History
from .core.losses import cross_entropy
from .core.muon import Muon, newton_schulz, orthogonalize
from .core.networks import MLP, Network
from .core.optimizers import (
    Adagrad,
    Adam,
    AdamW,
    GradientDescent,
    HeavyBall,
    Momentum,
    Nesterov,
    RMSProp,
)
from .core.stepping import Objective, Stepper
from .core.text import Text
from .core.training import Training, batches
from .core.wrappers import Clipped, Wrapper
from .data.arrays import dataset
from .data.catalogue import load
from .data.table import open_table, read_table
from .exercises import Case, Exercise, Mistake, check, hint
from .frameworks import like
from .surfaces.convergence import convergence_map
from .surfaces.descent import Run, descend
from .surfaces.named import surface
from .surfaces.surface import Surface


def _picture_of(history: History) -> tuple[bytes, dict[str, int]] | None:
    from .labs.parts.curve_plot import history_scene
    from .live.outputs import repr_png

    return repr_png(history_scene(history), "The curves of this run.")


# The core imports only NumPy, so what needs more is joined to it here.
History._repr_png_ = _picture_of  # type: ignore[attr-defined]
train = training_threads()(training.train)
if in_browser():
    explain_browser_limits()
else:
    keep_freed_memory()
    Stepper._take_step = staticmethod(step_in_blocks)

__all__ = [
    "CNN",
    "MLP",
    "UNDECIDED",
    "Adagrad",
    "Adam",
    "AdamW",
    "Case",
    "Clipped",
    "Comparison",
    "Dataset",
    "Exercise",
    "GradientDescent",
    "HeavyBall",
    "History",
    "Mistake",
    "Momentum",
    "Muon",
    "Nesterov",
    "Network",
    "Newton",
    "Objective",
    "Optimizer",
    "Part",
    "RMSProp",
    "Run",
    "Stepper",
    "Surface",
    "Text",
    "Training",
    "Transformer",
    "Wrapper",
    "attention",
    "batches",
    "check",
    "compare",
    "convergence_map",
    "convolution",
    "cross_entropy",
    "dataset",
    "decide",
    "descend",
    "hessian",
    "hint",
    "in_browser",
    "layers",
    "like",
    "load",
    "log_softmax",
    "logsig",
    "logsig_slope",
    "newton_schulz",
    "normalize",
    "one_hot",
    "open_table",
    "orthogonalize",
    "read_table",
    "relu",
    "relu_slope",
    "schedules",
    "sharpness",
    "softmax",
    "surface",
    "train",
]
