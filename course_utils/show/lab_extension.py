"""Save a lesson's panels as their pictures. The Jupyter server loads this by itself.

A live widget dies with its kernel, and would reopen as an error. Only outputs that this package
has marked are touched, so the reader's own widgets and notebooks are saved as ever.
"""

from typing import Any

MARK = "chains_and_trees"  # in an output's metadata
WIDGET_VIEW = "application/vnd.jupyter.widget-view+json"


def _leave_pictures(model: dict[str, Any], **_: Any) -> None:
    """Drop the live part of each marked output, in a file that is about to be saved."""
    content = model.get("content")
    if model.get("type") == "notebook" and isinstance(content, dict):
        for cell in content.get("cells", []):
            for output in cell.get("outputs", []):
                if MARK in output.get("metadata", {}):
                    output["data"].pop(WIDGET_VIEW, None)


def _jupyter_server_extension_points() -> list[dict[str, str]]:
    return [{"module": __name__}]


def _load_jupyter_server_extension(server: Any) -> None:
    server.contents_manager.register_pre_save_hook(_leave_pictures)
