"""A progress bar for long fits, in JupyterLab or a terminal."""

from collections.abc import Callable

from IPython.display import display
from tqdm.auto import tqdm
from tqdm.notebook import tqdm_notebook

from course_utils.show.lab_extension import MARK


def progress_bar(label: str = "Fitting") -> Callable[[int, int], None]:
    """Pass this as `progress=`. Each fit that uses it gets a bar of its own."""
    bar: tqdm | None = None

    def report(done: int, most: int) -> None:
        nonlocal bar
        if bar is None or done < bar.n or most != bar.total:  # or the last fit was interrupted
            bar = _new_bar(label, most)
        bar.update(done - bar.n)
        if done >= most:
            bar.close()
            bar = None

    return report


def _new_bar(label: str, most: int) -> tqdm:
    # A saved notebook keeps the bar's first text, so that holds no count and no clock.
    options = {"total": most, "desc": label, "bar_format": "{desc} (progress bar)", "miniters": 1}
    if issubclass(tqdm, tqdm_notebook):
        bar = tqdm(display=False, **options)
        display(bar.container, metadata={MARK: {}})
    else:
        bar = tqdm(**options)
    bar.bar_format = "{l_bar}{bar}| {elapsed}"  # no forecast: a fit may converge early
    return bar
