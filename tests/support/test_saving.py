"""Every saver has one rule for an existing file, and a typed path means the same everywhere."""

import time
from pathlib import Path

import pytest

from course_utils import music, networks
from course_utils.cipher.language import LanguageModel
from course_utils.formats.books import read_book

TUNE = music.Melody((60, 62, 64, 65), (1, 1, 1, 1))
OTHER_TUNE = music.Melody((67, 65), (2, 2))

# A file name, a saver, and two things to save that differ.
SAVERS = [
    ("a.bif", networks.write_bif, networks.asia(), networks.burglary()),
    ("a.bif.gz", networks.write_bif, networks.asia(), networks.burglary()),
    ("a.mid", music.write_melody, TUNE, OTHER_TUNE),
    ("a.musicxml", music.write_melody, TUNE, OTHER_TUNE),
    ("a.npz", LanguageModel.save, *map(LanguageModel.train, ["a b c d e", "e d c b a"])),
]


@pytest.fixture(params=SAVERS, ids=lambda saver: saver[0])
def saver(request, tmp_path):
    """The path, and a function that saves the first or the second thing there."""
    name, write, *things = request.param
    path = tmp_path / name
    return path, lambda which, **options: write(things[which], path, **options)


def fill_the_disk(monkeypatch):
    real_open = Path.open

    def refuse(content):
        raise OSError(28, "No space left on device")

    def open_on_a_full_disk(path, mode="r", *arguments, **options):
        file = real_open(path, mode, *arguments, **options)
        if mode == "xb":
            file.write = refuse
        return file

    monkeypatch.setattr(Path, "open", open_on_a_full_disk)


def files_beside(path):
    return {file: file.read_bytes() for file in path.parent.iterdir()}


def test_saving_the_same_thing_again_is_no_error_even_on_another_day(saver, monkeypatch):
    path, save = saver
    save(0)
    before, next_week = files_beside(path), time.time() + 7 * 24 * 3600
    assert list(before) == [path] and before[path]
    monkeypatch.setattr(time, "time", lambda: next_week)
    save(0)
    assert files_beside(path) == before


def test_a_different_file_is_not_replaced(saver):
    path, save = saver
    save(0)
    before = files_beside(path)
    with pytest.raises(ValueError, match=r"already exists.*overwrite=True"):
        save(1)
    assert files_beside(path) == before


def test_overwrite_replaces_it(saver):
    path, save = saver
    save(1)
    wanted = files_beside(path)
    path.unlink()
    save(0)
    save(1, overwrite=True)
    assert files_beside(path) == wanted


def test_a_failed_overwrite_keeps_the_old_file(saver, monkeypatch):
    path, save = saver
    save(0)
    before = files_beside(path)
    fill_the_disk(monkeypatch)
    with pytest.raises(ValueError, match="No space left"):
        save(1, overwrite=True)
    assert files_beside(path) == before


def test_a_failed_save_leaves_no_file_in_the_way_of_the_next(saver, monkeypatch):
    path, save = saver
    fill_the_disk(monkeypatch)
    with pytest.raises(ValueError, match="No space left"):
        save(0)
    assert files_beside(path) == {}


def test_a_file_name_may_begin_with_a_tilde(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    music.write_melody(TUNE, "~draft.mid")
    assert music.read_melody("~draft.mid").pitches == TUNE.pitches
    with pytest.raises(ValueError, match="no file at"):
        read_book("~draft.txt")


def test_a_network_can_be_kept_in_the_home_folder(tmp_path, monkeypatch):
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(tmp_path))
    networks.write_bif(networks.asia(), "~/asia.bif")
    assert (tmp_path / "asia.bif").is_file()
    assert networks.read_bif("~/asia.bif").variables == networks.asia().variables
