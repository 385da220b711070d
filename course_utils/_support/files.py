"""The one way in which the package reads a reader's file, and writes one."""

from os import PathLike
from os.path import expanduser
from pathlib import Path

from course_utils.arguments import InputError


def read(path: str | PathLike[str], most_bytes: int) -> bytes:
    """A file's content. One that is missing, unreadable or too large is refused in words."""
    file = Path(expanduser(path))
    try:
        if not file.is_file():
            raise InputError(f"There is no file at {file.absolute()}.")
        check_size(file.name, file.stat().st_size, most_bytes)
        return file.read_bytes()
    except OSError as error:
        raise InputError(f"Cannot open {file}: {error.strerror}.") from error


def check_size(name: str, size: int, most_bytes: int) -> None:
    """Refuse a file that is over a limit, and give both sizes."""
    if size > most_bytes:
        raise InputError(f"{name} is {in_words(size)}, past the limit of {in_words(most_bytes)}.")


def in_words(size: int) -> str:
    """A number of bytes, as a file manager gives it."""
    return f"{size / 1e6:,.4g} MB" if size >= 1e6 else f"{size / 1e3:.4g} kB"
