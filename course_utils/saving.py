"""Write a file without ever replacing one, or leaving half of one."""

from pathlib import Path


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
        path.unlink()  # half a file would pass for the reader's own work next time
        raise
    return True
