"""Copy the lessons of Chains and Trees to a folder and open them in JupyterLab."""

import argparse
import signal
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

from course_utils import paths


def write_new(path: Path, content: bytes) -> bool:
    """Create a file, unless something of that name exists. Says whether it did."""
    try:
        file = path.open("xb")
    except FileExistsError:
        return False
    try:
        with file:
            file.write(content)
    except BaseException:
        path.unlink()  # half a lesson would pass for the learner's own work next time
        raise
    return True


def copy_lessons(folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for lesson in paths.lessons():
        copy, content = folder / lesson.name, lesson.read_bytes()
        if write_new(copy, content):
            print(f"copied  {lesson.name}")
        elif copy.is_file() and copy.read_bytes() == content:
            print(f"present {lesson.name}")
        else:
            print(f"kept    {lesson.name} (yours differs; rename it to get a fresh copy)")
    print(f"The lessons are in {folder.resolve()}", flush=True)


def launch(folder: Path) -> int:
    command = [
        sys.executable,
        "-m",
        "jupyterlab",
        "--ServerApp.root_dir=.",
        paths.lessons()[0].name,
    ]
    lab = subprocess.Popen(command, cwd=folder)
    # Ctrl-C is for JupyterLab, which asks before it shuts down.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, lambda *_: lab.terminate())
    return lab.wait()


def main(arguments: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(
        prog="chains-and-trees", description=__doc__, epilog="No existing file is ever changed."
    )
    parser.add_argument(
        "folder",
        nargs="?",
        type=Path,
        default=Path("chains-and-trees-lessons"),
        metavar="FOLDER",
        help="where the lessons go (default: %(default)s)",
    )
    parser.add_argument("--no-launch", action="store_true", help="only copy the lessons")
    options = parser.parse_args(arguments)
    folder = options.folder.expanduser()
    try:
        copy_lessons(folder)
    except OSError as error:
        parser.exit(1, f"Cannot put the lessons in {folder}: {error}\n")
    return 0 if options.no_launch else launch(folder)
