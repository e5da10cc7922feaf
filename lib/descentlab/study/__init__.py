"""A fair comparison of five optimizers. `recorded()` reads it; `main()` runs it again."""

from .command import main
from .plan import CLASSIC, COMMON_RATE, PLANS, Plan
from .results import Search, Study, Trial, recorded
from .search import run_search

__all__ = [
    "CLASSIC",
    "COMMON_RATE",
    "PLANS",
    "Plan",
    "Search",
    "Study",
    "Trial",
    "main",
    "recorded",
    "run_search",
]
