"""Open the Descent Lab course. With no command: copy the lessons to a folder and start JupyterLab.

Options that are not listed here go to JupyterLab or Voilà, such as --no-browser or --port=8890.
"""

import argparse
import sys
from importlib.metadata import version
from pathlib import Path

from . import lessons

COMMANDS = """commands:
  copy             copy the lessons, without starting JupyterLab
  restore LESSON   put a fresh copy of a lesson beside yours
  present LESSON   show a lesson with its code hidden and its labs live, in large type
  site FOLDER      write the whole course as web pages

LESSON is a number or part of a name, such as 3 or momentum. `present` also takes a path."""


def main(argv: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(
        prog="descentlab",
        description=__doc__,
        epilog=COMMANDS,
        formatter_class=argparse.RawDescriptionHelpFormatter,
        allow_abbrev=False,
    )
    parser.add_argument("command", nargs="?", choices=["copy", "restore", "present", "site"])
    parser.add_argument("target", nargs="?", metavar="LESSON or FOLDER")
    parser.add_argument("--folder", default="~/descent-lab", help="your lessons (%(default)s)")
    parser.add_argument("--version", action="version", version=version("descentlab"))
    arguments, options = parser.parse_known_args(argv)
    command, target = arguments.command, arguments.target
    if (command in ("restore", "present", "site")) != (target is not None):
        parser.error(f"{command} takes {'no' if target else 'one'} argument.")
    if options and command not in (None, "present"):
        parser.error(f"{command} does not take {' '.join(options)}.")
    try:
        _run(command, target, Path(arguments.folder).expanduser().resolve(), options)
    except (ValueError, OSError) as error:
        sys.exit(f"descentlab: {error}")


def _run(command: str | None, target: str, folder: Path, options: list[str]) -> None:
    if command == "restore":
        print(f"Wrote {lessons.restore(target, folder)}")
    elif command == "site":
        from .site import build

        print(f"Wrote {build(Path(target))}")
    elif command == "present":
        _present(target, folder, options)
    else:
        for name in lessons.hand_out(folder):
            print(f"Kept your {name}. For the newer one: descentlab restore {name[:2]}")
        print(f"The lessons are in {folder}", flush=True)
        if command is None:
            from jupyterlab.labapp import LabApp

            first = folder / lessons.lessons()[0].name
            LabApp.launch_instance([str(first), f"--ServerApp.root_dir={folder}", *options])


def _present(target: str, folder: Path, options: list[str]) -> None:
    from .stage import present

    def edited(lesson: Path) -> Path:
        return folder / lesson.name if (folder / lesson.name).exists() else lesson

    first = Path(target) if Path(target).is_file() else edited(lessons.find(target))
    print(f"Presenting {first}", flush=True)
    present(first, [edited(lesson) for lesson in lessons.lessons()], options)
