import json
import os
import subprocess
import sys
import time
from urllib.error import HTTPError
from urllib.request import ProxyHandler, build_opener

import pytest

from course_utils import cli, paths


def test_copies_every_lesson(tmp_path):
    folder = tmp_path / "new" / "my lessons"
    assert cli.main([str(folder), "--no-launch"]) == 0
    copies = {path.name: path.read_bytes() for path in folder.iterdir()}
    assert copies == {path.name: path.read_bytes() for path in paths.lessons()}


def test_keeps_edited_lessons_and_restores_missing_ones(tmp_path, capsys):
    cli.main([str(tmp_path), "--no-launch"])
    edited, missing, *_ = sorted(tmp_path.iterdir())
    edited.write_text("my work")
    missing.unlink()
    cli.main([str(tmp_path), "--no-launch"])
    assert edited.read_text() == "my work"
    assert missing.is_file()
    assert f"kept    {edited.name}" in capsys.readouterr().out


@pytest.mark.skipif(sys.platform == "win32", reason="links need privileges on Windows")
def test_does_not_write_through_a_link(tmp_path):
    (tmp_path / paths.lessons()[0].name).symlink_to(tmp_path / "elsewhere")
    cli.main([str(tmp_path), "--no-launch"])
    assert not (tmp_path / "elsewhere").exists()


def test_explains_a_folder_that_is_a_file(tmp_path, capsys):
    (tmp_path / "notes").write_text("mine")
    with pytest.raises(SystemExit):
        cli.main([str(tmp_path / "notes"), "--no-launch"])
    assert "Cannot put the lessons in" in capsys.readouterr().err


@pytest.mark.skipif(sys.platform == "win32", reason="stops the server with a POSIX signal")
def test_opens_the_first_lesson_behind_a_token(tmp_path):
    settings = {"ServerApp": {"allow_root": True}, "LabApp": {"open_browser": False}}
    (tmp_path / "jupyter_lab_config.json").write_text(json.dumps(settings))
    folders = {f"JUPYTER_{name}_DIR": str(tmp_path) for name in ("CONFIG", "RUNTIME")}
    command = [sys.executable, "-c", "from course_utils.cli import main; main()"]
    process = subprocess.Popen(command, cwd=tmp_path, env={**os.environ, **folders})
    try:
        deadline = time.monotonic() + 120
        while not (pages := list(tmp_path.glob("jpserver-file-to-run-*.html"))):
            assert process.poll() is None and time.monotonic() < deadline
            time.sleep(0.1)
        server = json.loads(next(tmp_path.glob("jpserver-*.json")).read_text())
        fetch = build_opener(ProxyHandler({})).open
        lesson = f"{server['url']}api/contents/00_start_here.ipynb"
        assert json.load(fetch(f"{lesson}?token={server['token']}"))["type"] == "notebook"
        with pytest.raises(HTTPError, match="403"):
            fetch(lesson)
        assert "00_start_here.ipynb" in pages[0].read_text()
    finally:
        process.terminate()
        process.wait()
