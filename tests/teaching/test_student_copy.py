import nbformat
import pytest

from course_utils import paths
from course_utils.teaching import cli


def test_only_the_solutions_are_gone(tmp_path):
    assert cli.main([str(tmp_path), "--student", "--no-launch"]) == 0
    for lesson in paths.lessons():
        whole, copy = (nbformat.read(path, 4) for path in (lesson, tmp_path / lesson.name))
        nbformat.validate(copy)
        assert len(copy.cells) <= len(whole.cells) - 3
        assert copy.cells == [c for c in whole.cells if "<summary>Solution" not in c.source]


def test_a_student_copy_can_be_topped_up(tmp_path):
    cli.main([str(tmp_path), "--student", "--no-launch"])
    edited = tmp_path / paths.lessons()[0].name
    edited.write_text("my work")
    assert cli.main([str(tmp_path), "--student", "--no-launch"]) == 0
    assert edited.read_text() == "my work"


def test_a_folder_with_solutions_is_not_passed_off_as_a_student_copy(tmp_path, capsys):
    cli.main([str(tmp_path), "--no-launch"])
    with pytest.raises(SystemExit):
        cli.main([str(tmp_path), "--student", "--no-launch"])
    assert "with its solutions" in capsys.readouterr().err
