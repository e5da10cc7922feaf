"""Compare five optimizers, each at its best learning rate. Stop at any time: the same command
goes on from the last search that it finished."""

import argparse
import json
import platform
import sys
from collections.abc import Sequence
from importlib.metadata import version
from itertools import count
from pathlib import Path
from typing import Any

from ..data.catalogue import load
from .plan import CLASSIC, PLANS, Plan
from .results import SHIPPED, Search, Study, json_text, write_json
from .search import Progress, run_search, settings_of


def main(argv: Sequence[str] | None = None) -> int:
    """Run the command with the arguments `argv`, and return its exit status."""
    parts = [*dict.fromkeys(plan.key for plan in PLANS), "classic"]
    parser = argparse.ArgumentParser(prog="python -m descentlab.study", description=__doc__)
    parser.add_argument("folder", type=Path, help="where the results go")
    choice = parser.add_mutually_exclusive_group()
    choice.add_argument(
        "--only",
        nargs="+",
        choices=parts,
        default=parts,
        metavar="PART",
        help=f"any of {', '.join(parts)}; all but the samples download a full set",
    )
    choice.add_argument("--ship", action="store_true", help="also replace the course's own results")
    options = parser.parse_args(argv)

    plans = [plan for plan in PLANS if plan.key in options.only]
    classic = CLASSIC if "classic" in options.only else None
    try:
        study = run_study(plans, classic, options.folder.expanduser())
        if options.ship:
            study.save(SHIPPED)
    except KeyboardInterrupt:
        print("Stopped. Run the same command to go on.", file=sys.stderr)
        return 130
    except (OSError, ValueError) as error:
        print(error, file=sys.stderr)
        return 1
    encoding = sys.stdout.encoding or "utf-8"  # a console that has no η still gets the table
    print(repr(study).encode(encoding, "replace").decode(encoding))
    return 0


def run_study(plans: Sequence[Plan], classic: Plan | None, folder: Path) -> Study:
    """Run those `plans`, and `classic`, that `folder` lacks. Gather all of them in study.json."""
    from tqdm import tqdm  # reading the results should not have to import it

    jobs = {f"{plan.key}-{plan.optimizer.name}": plan for plan in plans}
    if classic:
        jobs["classic"] = classic
    folder.mkdir(parents=True, exist_ok=True)
    found = {}
    with tqdm(total=sum(plan.total_epochs for plan in jobs.values()), unit="epoch") as bar:
        for name, plan in jobs.items():
            bar.set_description(name)
            found[name] = _resume_or_run(plan, folder / f"{name}.json", bar.update)
    classic_run = found.pop("classic", None)
    study = Study.of(list(found.values()), classic_run, versions())
    _write_keeping_earlier(folder / "study.json", study.to_json())
    return study


def versions() -> dict[str, str]:
    """The versions of Python and of the packages that can change a result."""
    packages = {name: version(name) for name in ("descentlab", "numpy", "scipy")}
    system = f"{platform.system()} {platform.machine()}"
    return {**packages, "python": platform.python_version(), "system": system}


def _resume_or_run(plan: Plan, path: Path, progress: Progress) -> Search:
    data = load(plan.data, plan.full)
    try:
        saved = json.loads(path.read_text("utf-8"))
        if saved["settings"] == settings_of(plan, data) and saved["versions"] == versions():
            search = Search.from_json(saved)
            progress(plan.total_epochs)
            return search
    except (FileNotFoundError, ValueError, KeyError, TypeError):
        pass  # not run yet, or damaged
    saved = {**run_search(plan, data, progress).to_json(), "versions": versions()}
    _write_keeping_earlier(path, saved)
    return Search.from_json(saved)  # rounded as in the file, so a resumed study prints the same


def _write_keeping_earlier(path: Path, content: dict[str, Any]) -> None:
    """A result took minutes and may not be repeatable, so a different one never overwrites it."""
    if path.exists() and path.read_text("utf-8", "replace") != json_text(content):
        names = (path.parent / "earlier" / f"{path.stem}-{number}.json" for number in count(1))
        kept = next(name for name in names if not name.exists())
        kept.parent.mkdir(exist_ok=True)
        path.rename(kept)
        print(f"\n{path.name} held other results. They are now in {kept}.", file=sys.stderr)
    write_json(path, content)
