"""Write the things that a lab was given as Python, for `lab.code`."""

import dataclasses
import sys
from collections.abc import Iterable
from typing import Any

from ...core.base_optimizer import Optimizer
from ...core.datasets import Dataset
from ...core.networks import MLP
from ...surfaces.surface import Surface


def python_for(thing: Any) -> str:
    """An expression that makes `thing`, in the notebook where it was made. "" if none is known."""
    if isinstance(thing, Surface | Dataset):
        return thing.source
    if isinstance(thing, type) or (callable(thing) and hasattr(thing, "__qualname__")):
        return _name(thing)
    if isinstance(thing, Optimizer):
        return _optimizer(thing)
    if type(thing) is MLP and not thing.has_own_passes:
        return f"dl.{thing}"
    return repr(thing) if isinstance(thing, int | float | str | tuple | None) else ""


def arguments_and_caveats(things: Iterable[tuple[str, str, Any]]) -> tuple[list[str], list[str]]:
    """For each (keyword or "", kind, thing): its argument, or else a placeholder."""
    arguments, caveats = [], []
    for keyword, kind, thing in things:
        if not (code := python_for(thing)):
            code = f"my_{kind}"
            caveats.append(f"put your own {kind} in place of {code}")
        arguments.append(f"{keyword}={code}" if keyword else code)
    return arguments, caveats


def _name(thing: Any) -> str:
    if thing.__module__.startswith("descentlab."):
        exported = getattr(sys.modules["descentlab"], thing.__name__, None) is thing
        return f"dl.{thing.__name__}" if exported else ""
    return thing.__name__ if thing.__name__.isidentifier() else ""


def _optimizer(rule: Any) -> str:
    if repr(rule).startswith("dl."):  # what `dl.like` returns writes itself
        return repr(rule)
    name = _name(type(rule))
    if not dataclasses.is_dataclass(rule):
        return f"{name}()" if name and not vars(rule) else ""
    fields = {f.name: python_for(getattr(rule, f.name)) for f in dataclasses.fields(rule) if f.init}
    call = f"{name}({', '.join(f'{field}={code}' for field, code in fields.items())})"
    return call if name and all(fields.values()) else ""
