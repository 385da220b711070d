from nbformat.v4 import new_code_cell, new_notebook

from course_utils.show.progress import progress_bar
from scripts.drive_controls import with_controls_driven
from scripts.execution import execute
from scripts.save_lessons import WIDGET_VIEW, strip_session


def test_in_a_terminal_each_fit_gets_a_bar_that_ends_full(capsys):
    report = progress_bar("Vowels")
    for done in (0, 1, 4, 0, 3, 4):
        report(done, 4)
    lines = capsys.readouterr().err.rstrip("\n").split("\n")
    assert [line.split("\r")[-1][:12] for line in lines] == ["Vowels: 100%"] * 2


def test_a_fit_after_an_interrupted_one_starts_afresh(capsys):
    report = progress_bar("Vowels")
    for done in (0, 3, 0, 4):
        report(done, 4)
    assert capsys.readouterr().err.count("Vowels (progress bar)") == 2


def test_a_notebook_shows_a_live_bar_and_saves_only_fixed_text():
    source = """
import time
from course_utils.show.progress import progress_bar
report = progress_bar("Vowels")
for done in range(3):
    report(done, 2)
    time.sleep(0.15)
"""
    notebook = execute(with_controls_driven(new_notebook(cells=[new_code_cell(source)])))
    (output,) = notebook.cells[0].outputs
    assert WIDGET_VIEW in output.data
    strip_session(notebook)
    assert output.data == {"text/plain": "Vowels (progress bar)"}
    assert notebook.cells[-1].outputs[-1].text.strip() == "[]"  # no control to drive
