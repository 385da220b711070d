"""A lesson with its worked solutions taken out. Hints and checks stay."""

import json


def without_solutions(lesson: bytes) -> bytes:
    notebook = json.loads(lesson)
    notebook["cells"] = [
        cell for cell in notebook["cells"] if "solution" not in cell["metadata"].get("tags", [])
    ]
    return (json.dumps(notebook, indent=1, ensure_ascii=False) + "\n").encode()
