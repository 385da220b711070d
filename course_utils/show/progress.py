"""A progress bar for long fits, in JupyterLab or a terminal."""

from collections.abc import Callable

from tqdm.auto import tqdm


def progress_bar(label: str = "Fitting") -> Callable[[int, int], None]:
    """Pass this as `progress=`. Each fit that uses it gets a bar of its own."""
    bar: tqdm | None = None

    def report(done: int, most: int) -> None:
        nonlocal bar
        if bar is None or done < bar.n or most != bar.total:  # or the last fit was interrupted
            # A saved notebook keeps the bar's first text, so that holds no count and no clock.
            bar = tqdm(total=most, desc=label, bar_format="{desc} (progress bar)", miniters=1)
            bar.bar_format = "{l_bar}{bar}| {elapsed}"  # no forecast: a fit may converge early
        bar.update(done - bar.n)
        if done >= most:
            bar.close()
            bar = None

    return report
