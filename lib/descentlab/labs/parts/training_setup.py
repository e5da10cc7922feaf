"""The part that a lab holds to train any network on any data, with any optimizer."""

from collections.abc import Callable, Collection, Iterable, Set
from typing import Any

from ...common.browser import in_browser
from ...core.base_optimizer import Optimizer
from ...core.datasets import Dataset
from ...core.networks import MLP, Network
from ...core.text import Text
from ...core.training import Training
from ...data.catalogue import PUBLISHED, available, how_to_get, title_of
from ...data.networks import CIFAR_UNITS, IMDB_UNITS, MNIST_UNITS, default_network
from ...live import Changes, Choice, Control, Hidden, Job, Settings, Slider
from .open_lab import Setup, with_names

BATCH_SIZES = (1, 2, 4, 8, 16, 32, 64, 128, 256, 512, 1024)
EPOCHS = (*range(1, 20), *range(20, 50, 5), *range(50, 201, 10))
UNITS = (1, 2, 4, 8, 16, 32, 64, 96, 128, 250, 512, 1024)
BROWSER_UNITS = (64, 32)  # tried in turn, before any epochs are given up
FULL_SETS = {published.title for published in PUBLISHED.values()}
FULL_SET_UNITS = {"IMDB": IMDB_UNITS, "CIFAR-10": CIFAR_UNITS}  # known without loading the set
RUN_SETTINGS = ("batch_size", "epochs", "units")
QUICK_WORK = 8e10  # weights × (examples + 50 × steps) that train in a few seconds
BROWSER_MINUTE = 6e10  # the same measure, for about a minute in the browser


class TrainingSetup(Setup):
    """It also takes `schedule=`. With no data given, it opens on the set called `usual`.

    `rates` are the η that the course's optimizers open with, where that is not their `network_lr`.
    `runs` is how many networks the lab trains at once.
    """

    def __init__(
        self,
        own: Iterable[Any],
        keywords: Changes,
        usual: str = "MNIST sample",
        rates: dict[str, float] | None = None,
        runs: int = 1,
    ) -> None:
        super().__init__(own, keywords, ("optimizer", "data", "network"))
        self.keywords.pop("network", None)
        networks = self.given("network")
        if len(networks) > 1:
            raise ValueError("A lab trains one network. Make a lab for each, to compare them.")
        self.own_network = networks[0] if networks else None
        if self.own_network and "units" in self.keywords:
            raise ValueError("Give units or a network, not both: the network has its own sizes.")
        self.schedule = self.keywords.pop("schedule", None)
        self.extra = {"schedule": self.schedule} if self.schedule else {}

        self.loaders: dict[str, Callable[[], Dataset]] = dict(available())
        self.own_data = with_names(self.given("data"), {*self.loaders, *FULL_SETS})
        self.name_things(self.own_data)
        if isinstance(name := self.keywords.get("data"), str):
            self.keywords["data"] = DataChoice("", "", self.names).check("data", name)
        self.opening, self.rates = next(iter(self.own_data), usual), rates or {}
        self._loaded: dict[str, Dataset] = {}
        self._runs = runs

    @property
    def names(self) -> list[str]:
        return [*self.loaders, *self.own_data]

    def controls(self) -> dict[str, Control]:
        """The menu of data sets, the optimizers' sliders, and those of the run."""
        run = self._suitable_run(self.opening)
        controls: dict[str, Control] = {
            "data": DataChoice("data", self.opening, self.names),
            **self.lineup.controls(lr=self.usual_rate("Adam"), low=1e-5),
            "batch_size": Slider("batch size", run["batch_size"], BATCH_SIZES),
            "epochs": Slider("epochs", run["epochs"], EPOCHS),
            "seed": Hidden(0),
        }
        if not self.own_network:
            controls["units"] = Slider("units in each hidden layer", run["units"], UNITS)
        return controls

    def suggest(self, s: Settings, changed: Collection[str], given: Set[str]) -> Changes:
        changes = super().suggest(s, changed, given)
        if "optimizer" in changed:
            changes["lr"] = self.usual_rate(s.optimizer)
        return changes | (self._suitable_run(s.data) if "data" in changed else {})

    def usual_rate(self, name: str) -> float:
        """The η that the optimizer `name` opens with."""
        if name in self.lineup.own and self.lineup.own_lr:
            return self.lineup.own_lr
        return self.rates.get(name, self.lineup.rules[name].network_lr)

    def load(self, s: Settings) -> Job:
        """The first part of a lab's work: say so, if the data will take seconds to load."""
        if s.data in FULL_SETS and s.data not in self._loaded:
            self._loaded = {}  # let go first: a full set can be most of a gigabyte
            yield f"Loading all of {s.data}…"

    def data(self, s: Settings) -> Dataset:
        """Held here, as `dl.load` keeps only one full set and another lab may want another."""
        if s.data not in self._loaded:
            self._loaded = {s.data: self.own_data.get(s.data) or self.loaders[s.data]()}
        return self._loaded[s.data]

    def network(self, s: Settings) -> Any:
        """The user's network, or the usual one for the data with `s.units` in each hidden layer."""
        return self.own_network or _usual_network(self.data(s), s.units)

    def training(self, s: Settings, optimizer: Optimizer, network: Any = None) -> Training:
        """A new run of `optimizer`, with `network` if that is not the usual one."""
        if isinstance(data := self.data(s), Text) and not self.own_network:
            raise ValueError(
                f"{s.data} is text, so give this lab a network for text as well, such as "
                f"dl.Transformer({len(data.classes)})."
            )
        network = network or self.network(s)
        return Training(network, optimizer, data, s.batch_size, s.seed, self.schedule)

    def is_quick(self, s: Settings) -> bool:
        """Whether one run takes no more than a few seconds. In the browser, every run streams."""
        if in_browser() or (s.data in FULL_SETS and s.data not in self._loaded):
            return False
        network = self.network(s)
        if isinstance(network, Network) and not isinstance(network, MLP):
            return False  # a CNN or a transformer uses each weight many times for one example
        return _work(network, self.data(s), vars(s)) < QUICK_WORK

    def browser_note(self, s: Settings) -> str:
        """A sentence for a lab's notes, if its run was cut down for the browser."""
        if not in_browser():
            return ""
        usual, cut = self._usual_run(s.data), self._suitable_run(s.data)
        words = {"units": "hidden units", "epochs": "epochs"}
        return "".join(
            f" To be quick in the browser: {cut[key]} {words[key]}, not the usual {usual[key]}."
            for key in cut
            if usual[key] != cut[key] == getattr(s, key)
        )

    def _usual_run(self, name: str) -> Changes:
        run = {"batch_size": 128, "epochs": 10, "units": FULL_SET_UNITS.get(name, MNIST_UNITS)}
        if data := self._at_hand(name):
            run["units"] = default_network(data).sizes[1]
            if len(data.train.y) < 2000:  # a small set needs more steps than 10 epochs give
                run |= {"batch_size": 32, "epochs": 100}
        return {k: value for k, value in run.items() if k != "units" or not self.own_network}

    def _suitable_run(self, name: str) -> Changes:
        """The usual run or, if the browser would take over a minute, a smaller one."""
        run = self._usual_run(name)
        if not (in_browser() and (data := self._at_hand(name))):
            return run
        smaller = [{"units": units} for units in BROWSER_UNITS if units < run.get("units", 0)]
        smaller += [{"epochs": epochs} for epochs in EPOCHS[::-1] if epochs < run["epochs"]]
        for change in [{}, *smaller]:
            run |= change
            network = self.own_network or _usual_network(data, run["units"])
            if self._runs * _work(network, data, run) < BROWSER_MINUTE:
                break
        return run

    def _at_hand(self, name: str) -> Dataset | None:
        """The set, unless it is slow to load, or cannot be: the lab's work will then say why."""
        try:
            return None if name in FULL_SETS else self.own_data.get(name) or self.loaders[name]()
        except ImportError:
            return None


def _usual_network(data: Dataset, units: int) -> MLP:
    inputs, *hidden, outputs = default_network(data).sizes
    return MLP(inputs, *[units] * len(hidden), outputs)


def _work(network: Any, data: Dataset, run: Changes) -> float:
    """How much arithmetic a `run` takes, in the measure of `QUICK_WORK`."""
    weights = getattr(network, "weight_count", None) or len(network.initial_weights(0, float))
    return (weights + 5000) * len(data.train.y) * run["epochs"] * (1 + 50 / run["batch_size"])


def network_name(network: Any) -> str:
    """What `network` calls itself, or else its class."""
    return type(network).__name__ if repr(network).startswith("<") else repr(network)


class DataChoice(Choice):
    """A menu of data sets. It also takes any name that `dl.load` does: "mnist" is the sample."""

    def check(self, name: str, value: Any) -> Any:
        if isinstance(value, str) and value not in self.options:
            value = title_of(value) or value
            if value not in self.options and (advice := how_to_get(value)):
                raise ValueError(advice)
        return super().check(name, value)
