"""Run a student's optimizer on a case: build it with the case's settings, and descend a bowl."""

import dataclasses
import inspect
from typing import Any

import numpy as np

from ...common.formatting import exact, vector
from ...core.arrays import Array
from ...core.base_optimizer import Optimizer
from ...surfaces.descent import Run, descend
from ...surfaces.named import bowl
from ...surfaces.surface import Point, Surface
from ..exercise import Case, UnusableAnswer

STEPS = 30
BOWLS = {"x² + 10y²": bowl(), "x² + 10y² turned by 30°": bowl(rotation=30)}
PLAIN, TURNED = BOWLS
MEMORY_ON_SELF = (
    "memory-on-self",
    "The memory lives on the optimizer, so a second run would start with the first one's values. "
    "Keep it on `state`, and name it in `memory`.",
)


def cases_for(settings: dict[str, float], has_eps: bool, turned_first: bool) -> list[Case]:
    """Cases with these `settings`, then others. If `has_eps`, ε is tiny until the last case.

    The plain bowl's numbers can be checked by hand. But there each slope is a multiple of its own
    parameter, which hides the mistakes of AdamW and AMSGrad: those are `turned_first`.
    """
    # A lower rate keeps RMSProp from oscillating, which would magnify rounding errors.
    others = {name: round(v * (0.4 if name == "lr" else 0.9), 4) for name, v in settings.items()}
    first = (TURNED, (-2, -3)) if turned_first else (PLAIN, (-3, 1.7))
    cases: list[Any] = [(settings, *first), (others, TURNED, (3, 1.5))]
    if has_eps:
        cases.append((settings, PLAIN, (-3, 0)))  # on the valley floor, one slope is exactly 0
        cases = [(values | {"eps": 1e-12}, name, start) for values, name, start in cases]
        cases.append((settings | {"eps": 4}, *first))
    return [_case(*case) for case in cases]


def _case(settings: dict[str, float], name: str, start: Point) -> Case:
    values = ", ".join(f"{setting} = {exact(value)}" for setting, value in settings.items())
    label = f"On {name} from {vector(start)} with {values}"
    return Case(label, (settings, dataclasses.replace(BOWLS[name], start=start)))


def whole_path(run: Run) -> Array:
    """The path of `run`, including the point at which it overflowed or became NaN."""
    return run.path if run.lost_at is None else np.vstack([run.path, run.lost_at])


def run_optimizer(answer: Any, settings: dict[str, float], surface: Surface) -> Run:
    """The run on `surface` of the class or instance `answer`, rebuilt with these `settings`."""
    optimizer = _build(answer, settings)
    try:
        run, again = (descend(surface, optimizer, steps=STEPS) for _ in range(2))
    except dataclasses.FrozenInstanceError:
        raise UnusableAnswer(*MEMORY_ON_SELF) from None
    if not np.array_equal(run.path, again.path) and _holds_memory(optimizer):
        raise UnusableAnswer(*MEMORY_ON_SELF)
    return run


def _holds_memory(optimizer: Optimizer) -> bool:
    held = [*vars(optimizer).values(), *vars(type(optimizer)).values()]
    return any(isinstance(value, np.ndarray | list | int) for value in held)


def student_names(answer: Any, settings: dict[str, float]) -> dict[str, str]:
    """The name in `answer` of each of `settings` that it has. Renamed ones are paired in order."""
    fields = inspect.signature(answer if isinstance(answer, type) else type(answer)).parameters
    names = {name: name for name in settings if name in fields}
    renamed = [n for n, field in fields.items() if n not in names and type(field.default) is float]
    missing = [name for name in settings if name not in names]  # ε, which is optional, comes last
    if len(renamed) in (len(missing), len(set(missing) - {"eps"})):
        names |= dict(zip(missing, renamed, strict=False))
    return names


def _build(answer: Any, settings: dict[str, float]) -> Optimizer:
    kind = answer if isinstance(answer, type) else type(answer)
    if not issubclass(kind, Optimizer):
        raise UnusableAnswer("not-an-optimizer", "Give `check` a class built on `dl.Optimizer`.")
    if "__init__" not in vars(kind) and inspect.get_annotations(kind):
        raise UnusableAnswer("not-a-dataclass", "Put `@dataclass(frozen=True)` above your class.")
    names = student_names(kind, settings)
    if missing := [name for name in settings if name not in names and name != "eps"]:
        raise UnusableAnswer(
            "missing-setting",
            f"Your class has no setting `{missing[0]}`. Add it as a field, with its type: "
            f"`{missing[0]}: float = {settings[missing[0]]}`.",
        )
    others = {} if answer is kind else answer.settings
    return kind(**others | {theirs: settings[name] for name, theirs in names.items()})
