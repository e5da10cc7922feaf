"""Compare five optimizers, each at its best learning rate. Stop at any time: the same command
goes on from the last search that it finished."""

import argparse
import json
import platform
import sys
from collections.abc import Sequence
from importlib.metadata import version
from pathlib import Path

from ..data.catalogue import load
from .plan import CLASSIC, PLANS, Plan
from .results import SHIPPED, Search, Study, write_json
from .search import Progress, run_search, settings_of


def main(argv: Sequence[str] | None = None) -> int:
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
    # A console that has no η should still get the table.
    encoding = sys.stdout.encoding or "utf-8"
    print(repr(study).encode(encoding, "replace").decode(encoding))
    return 0


def run_study(plans: Sequence[Plan], classic: Plan | None, folder: Path) -> Study:
    """Run what `folder` does not hold yet, and gather everything in its study.json."""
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
    study.save(folder / "study.json")
    return study


def versions() -> dict[str, str]:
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
    write_json(path, saved)
    return Search.from_json(saved)  # rounded as in the file, so a resumed study prints the same
