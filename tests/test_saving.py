"""Files are saved whole or not at all, and a typed path means the same to every reader."""

from pathlib import Path

import pytest

from course_utils import music, networks
from course_utils.cipher.books import read_book

TUNE = music.Melody((60, 62, 64, 65), (1, 1, 1, 1))


def test_a_failed_save_leaves_no_file_in_the_way_of_the_next(tmp_path, monkeypatch):
    real_open = Path.open

    def refuse(content):
        raise OSError(28, "No space left on device")

    def open_on_a_full_disk(path, mode="r", *arguments, **options):
        file = real_open(path, mode, *arguments, **options)
        if mode == "xb":
            file.write = refuse
        return file

    with monkeypatch.context() as patch:
        patch.setattr(Path, "open", open_on_a_full_disk)
        with pytest.raises(ValueError, match="No space left"):
            music.write_melody(TUNE, tmp_path / "tune.mid")
    assert list(tmp_path.iterdir()) == []


def test_a_file_name_may_begin_with_a_tilde(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    music.write_melody(TUNE, "~draft.mid")
    assert music.read_melody("~draft.mid").pitches == TUNE.pitches
    with pytest.raises(ValueError, match="Cannot open"):
        read_book("~draft.txt")


def test_a_network_can_be_kept_in_the_home_folder(tmp_path, monkeypatch):
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(tmp_path))
    networks.write_bif(networks.asia(), "~/asia.bif")
    assert (tmp_path / "asia.bif").is_file()
    assert networks.read_bif("~/asia.bif").variables == networks.asia().variables
