"""What the study runs. Every optimizer gets the same first weights, batches and number of rates."""

from dataclasses import dataclass

from ..core.arrays import require_count
from ..core.base_optimizer import Optimizer, require_optimizer
from ..core.optimizers import Adagrad, Adam, GradientDescent, Momentum, RMSProp

COMMON_RATE = 0.001  # in every optimizer's range, to show what one η for all does


@dataclass(frozen=True)
class Plan:
    """One `optimizer` on one data set, run once for each of the `rates` and each of the `seeds`.

    data, full: the arguments of `dl.load` that give the set
    epochs, batch_size: as in `dl.train`
    """

    data: str
    full: bool
    optimizer: Optimizer  # each rate in turn takes the place of its `lr`
    rates: tuple[float, ...]
    seeds: tuple[int, ...] = (0, 1, 2)
    epochs: int = 10
    batch_size: int = 128

    def __post_init__(self) -> None:
        if "lr" not in require_optimizer(self.optimizer).settings:
            raise ValueError(f"A search varies lr. Give {self.optimizer.name} a field `lr: float`.")
        require_count("The number of rates", len(self.rates))
        require_count("The number of seeds", len(self.seeds))
        require_count("epochs", self.epochs)

    @property
    def key(self) -> str:
        """The data set's name in the command's options and file names."""
        return self.data if self.full else f"{self.data}-sample"

    @property
    def total_epochs(self) -> int:
        """The epochs of all the runs together."""
        return len(self.rates) * len(self.seeds) * self.epochs


def _nine_rates(lowest_power: int) -> tuple[float, ...]:
    """Two rates to each power of ten: from −3 they are 0.001, 0.00316, 0.01, …, 10."""
    return tuple(float(f"{10 ** (lowest_power + step / 2):.3g}") for step in range(9))


# The ranges are equally wide. They start lower for the rules that divide by the gradient's size.
LOWEST_POWERS = {GradientDescent: -3, Momentum: -3, Adagrad: -4, RMSProp: -5, Adam: -5}
SETS = (("mnist", False), ("mnist", True), ("imdb", False), ("imdb", True), ("cifar-10", True))
PLANS = tuple(
    Plan(data, full, rule(), _nine_rates(power))
    for data, full in SETS
    for rule, power in LOWEST_POWERS.items()
)
CLASSIC = Plan("mnist", True, GradientDescent(), (0.001,), seeds=(0,), epochs=200, batch_size=32)
