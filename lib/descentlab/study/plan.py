"""What the study runs. Every optimizer gets the same starts, batches and number of tries."""

from dataclasses import dataclass

from ..core.base_optimizer import Optimizer
from ..core.optimizers import Adagrad, Adam, GradientDescent, Momentum, RMSProp

COMMON_RATE = 0.001  # in every optimizer's range, to show what one η for all does


@dataclass(frozen=True)
class Plan:
    """One optimizer on one data set, at each of some learning rates."""

    data: str  # `data` and `full` are the arguments of `dl.load`
    full: bool
    optimizer: Optimizer  # its own η is not used
    rates: tuple[float, ...]
    seeds: tuple[int, ...] = (0, 1, 2)
    epochs: int = 10
    batch_size: int = 128

    @property
    def key(self) -> str:
        return self.data if self.full else f"{self.data}-sample"

    @property
    def total_epochs(self) -> int:
        return len(self.rates) * len(self.seeds) * self.epochs


def nine_rates(lowest_power: int) -> tuple[float, ...]:
    """Two rates to each power of ten: from −3 they are 0.001, 0.00316, 0.01, …, 10."""
    return tuple(float(f"{10 ** (lowest_power + step / 2):.3g}") for step in range(9))


# The ranges are equally wide but start apart: a rule that divides by √s needs a smaller η.
RANGES = (
    (GradientDescent(), nine_rates(-3)),
    (Momentum(), nine_rates(-3)),
    (Adagrad(), nine_rates(-4)),
    (RMSProp(), nine_rates(-5)),
    (Adam(), nine_rates(-5)),
)
SETS = (("mnist", False), ("mnist", True), ("imdb", False), ("imdb", True), ("cifar-10", True))

PLANS = tuple(Plan(data, full, *choice) for data, full in SETS for choice in RANGES)
CLASSIC = Plan("mnist", True, GradientDescent(), (0.001,), seeds=(0,), epochs=200, batch_size=32)
