"""The cases for an optimizer: give it each one's settings, and let it walk down a bowl."""

import dataclasses
import inspect
from typing import Any

import numpy as np

from ..common.palette import look
from ..core.base_optimizer import Optimizer
from ..surfaces.descent import Run, descend
from ..surfaces.named import bowl
from ..surfaces.surface import Point, Surface
from .drawing import draw_paths
from .exercise import Attempt, Case, Parts, Unusable

STEPS = 30
BOWLS = {"x² + 10y²": bowl(), "x² + 10y² turned by 30°": bowl(rotation=30)}
PLAIN, TURNED = BOWLS
ON_SELF = (
    "memory-on-self",
    "The memory lives on the optimizer, so a second run would start with the first one's past. "
    "Keep it on `state`, and name it in `memory`.",
)


def cases(settings: dict[str, float], has_eps: bool, turned_first: bool) -> list[Case]:
    """Familiar settings, then others. ε is too small to matter, until the last case.

    The plain bowl's numbers can be checked by hand. But there each slope is a multiple of its own
    parameter, which hides the mistakes of AdamW and AMSGrad: those start on the turned one.
    """
    # A lower rate keeps RMSProp out of its cycle, where rounding errors would grow.
    others = {name: round(v * (0.4 if name == "lr" else 0.9), 4) for name, v in settings.items()}
    first = (TURNED, (-2, -3)) if turned_first else (PLAIN, (-3, 1.7))
    trials: list[Any] = [(settings, *first), (others, TURNED, (3, 1.5))]
    if has_eps:
        trials.append((settings, PLAIN, (-3, 0)))  # on the valley floor, one slope is exactly 0
        trials = [(values | {"eps": 1e-12}, name, start) for values, name, start in trials]
        trials.append((settings | {"eps": 4}, *first))
    return [_case(*trial) for trial in trials]


def _case(settings: dict[str, float], name: str, start: Point) -> Case:
    values = ", ".join(f"{setting} = {value}" for setting, value in settings.items())
    label = f"On {name} from {str(start).replace('-', '−')} with {values}"
    return Case(label, (settings, dataclasses.replace(BOWLS[name], start=start)))


def walk(optimizer: Optimizer, surface: Surface) -> Run:
    return descend(surface, optimizer, steps=STEPS)


def draw_run(figure: Any, attempt: Attempt) -> str:
    run, right = attempt.result, attempt.reference.result
    _, color, marker = look(right.optimizer.name)
    draw_paths(figure, run.surface, right.path, run.path, color=color, marker=marker)
    if run.lost_at is not None and np.isnan(run.lost_at).any():
        words = f"yours is NaN at step {len(run.path)}"
        figure.axes[-1].set_title(words, loc="left", color=color, fontsize=10)
    return "Your optimizer's path on the bowl and its loss at each step, over the reference."


def points(run: Run) -> Parts:
    path = run.path if run.lost_at is None else np.vstack([run.path, run.lost_at])
    return {f"θ after step {t}": point for t, point in enumerate(path)}


def try_out(thing: Any, settings: dict[str, float], surface: Surface) -> Run:
    optimizer = _build(thing, settings)
    try:
        run, again = walk(optimizer, surface), walk(optimizer, surface)
    except dataclasses.FrozenInstanceError:
        raise Unusable(*ON_SELF) from None
    if not np.array_equal(run.path, again.path) and _remembers(optimizer):
        raise Unusable(*ON_SELF)
    return run


def _remembers(optimizer: Optimizer) -> bool:
    held = [*vars(optimizer).values(), *vars(type(optimizer)).values()]
    return any(isinstance(value, np.ndarray | list | int) for value in held)


def their_names(thing: Any, settings: dict[str, float]) -> dict[str, str]:
    """The student's name for each setting that they have. Renamed ones are paired in order."""
    fields = inspect.signature(thing if isinstance(thing, type) else type(thing)).parameters
    names = {name: name for name in settings if name in fields}
    spare = [n for n, field in fields.items() if n not in names and type(field.default) is float]
    missing = [name for name in settings if name not in names]  # ε, which is optional, comes last
    if len(spare) in (len(missing), len(set(missing) - {"eps"})):
        names |= dict(zip(missing, spare, strict=False))
    return names


def _build(thing: Any, settings: dict[str, float]) -> Optimizer:
    kind = thing if isinstance(thing, type) else type(thing)
    if not issubclass(kind, Optimizer):
        raise Unusable("not-an-optimizer", "Give `check` a class built on `dl.Optimizer`.")
    if "__init__" not in vars(kind) and inspect.get_annotations(kind):
        raise Unusable("not-a-dataclass", "Put `@dataclass(frozen=True)` above your class.")
    names = their_names(kind, settings)
    if missing := [name for name in settings if name not in names and name != "eps"]:
        raise Unusable(
            "missing-setting",
            f"Your class has no setting `{missing[0]}`. Add it as a field, with its type: "
            f"`{missing[0]}: float = {settings[missing[0]]}`.",
        )
    others = {} if thing is kind else thing.settings
    return kind(**others | {theirs: settings[name] for name, theirs in names.items()})
