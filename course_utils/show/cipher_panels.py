"""Panels in which the reader watches a cipher fall, helps it along, or brings one."""

import re
from collections.abc import Sequence
from functools import lru_cache
from html import escape
from itertools import accumulate

import ipywidgets as widgets

from course_utils import cipher
from course_utils.errors import InputError
from course_utils.metropolis import Trace
from course_utils.show import ciphers
from course_utils.show.controls import Panel, Screen, button, choice, ladder, row, slider, switch
from course_utils.show.views import Markup, View, message, stack

FRAMES, ATTACK_STEPS = 40, 4000
HOUND = "The Hound of the Baskervilles"
FETCH = "To download it, run this line in a new cell, then press the button again:"
NO_AGREEMENT = "Separate runs did not agree, so a better reading may exist. More text would help."


class Player(widgets.VBox):
    """Replays a bigram attack of `steps` steps. Early frames are closer, as more happens then."""

    def __init__(self, steps: int) -> None:
        frames = sorted({round(steps * (i / FRAMES) ** 2) for i in range(FRAMES + 1)})
        self.step, self.screen = ladder("step", frames, 0), Screen()
        self.play = widgets.Play(max=len(frames) - 1, interval=400)
        self._run: tuple[str, Trace[str], str] | None = None
        widgets.jslink((self.play, "value"), (self.step, "index"))
        self.step.observe(lambda _: self.redraw(), names="value")
        super().__init__([row(self.play, self.step), self.screen])

    def load(self, secret: str, trace: Trace[str], truth: str) -> View:
        self.clear()
        self._run, self.layout.display = (secret, trace, truth), None
        return self.redraw()

    def clear(self) -> None:
        self._run, self.layout.display = None, "none"
        self.play.playing, self.step.index = False, 0

    def redraw(self) -> View:
        if self._run is None:
            return message("")
        secret, trace, truth = self._run
        return self.screen.show(lambda: ciphers.attack_step(secret, trace, self.step.value, truth))


def player(secret: str, trace: Trace[str], truth: str) -> Panel:
    """Play a run from its start. The saved picture is of its end."""
    deck = Player(len(trace.states))
    deck.load(secret, trace, truth)
    return Panel(deck, still=ciphers.attack_step(secret, trace, len(trace.states), truth))


class _Desk(widgets.VBox):
    """A panel that works only when its button is pressed, since a solve takes a moment."""

    def __init__(self, label: str) -> None:
        self.go, self.screen = button(label, self.press), Screen()
        super().__init__()

    def work(self) -> View:
        raise NotImplementedError

    def press(self) -> View:
        def attempt() -> View:
            try:
                return self.work()
            except InputError as error:
                return message(str(error))

        self.screen.wait()
        return self.screen.show(attempt)


class Library(_Desk):
    def __init__(self, mystery: str) -> None:
        super().__init__("Encipher and crack")
        self._mystery = mystery
        self.book = choice("Book", [mystery.splitlines()[0], HOUND])
        self.length = choice("Characters", (32, 64, 128, 256, 400), 128)
        self.spaces = switch("Keep the spaces", True)
        self.place = slider("Start (% of the way in)", 0, 100, 50)
        self.phrase = widgets.Text(description="or at", placeholder="words to find")
        self.player = Player(ATTACK_STEPS)
        choices = row(self.book, self.length, self.spaces), row(self.place, self.phrase, self.go)
        self.children = [*choices, self.screen, self.player]

    def work(self) -> View:
        self.player.clear()
        try:
            book = cipher.load_book(download=False) if self.book.value == HOUND else self._mystery
        except cipher.BookUnavailable as error:
            return message(f"{error}\n{FETCH}\n\nbook = cipher.load_book()")
        truth = passage(
            book, self.length.value, self.place.value / 100, self.phrase.value, self.spaces.value
        )
        secret, trace, solution = _crack(truth, self.spaces.value)
        self.player.load(secret, trace, truth)
        best = cipher.substitute(secret, trace.best_state)
        return _texts(
            {
                "Passage": truth,
                "Enciphered": secret,
                f"Full solver, {cipher.error_rate(solution, truth):.0%} wrong": solution,
            },
            f"The bigram attack plays below. Its best key had {cipher.error_rate(best, truth):.0%}"
            " of the letters wrong.",
        )


def library(mystery: str) -> Panel:
    """Crack a passage of `mystery`, whose first line is its title, or of the Hound."""
    desk = Library(mystery)
    return Panel(desk, still=stack(desk.press(), desk.player.redraw()))


def passage(book: str, length: int, fraction: float, phrase: str, spaces: bool) -> str:
    """The whole words that fit in `length` characters, from `phrase` or `fraction` of the way."""
    text = " " + cipher.simplify(book)
    if phrase.strip():
        wanted = cipher.simplify(phrase)
        start = text.find(" " + wanted) if wanted else -1
        if start < 0:
            raise InputError("Those words are not in this book. Try others, or empty the box.")
    else:
        start = text.rfind(" ", 0, 1 + int(fraction * max(0, len(text) - 2 * length)))
    # A cut-off word is not English, and would mislead the word model.
    words = text[start:].split()[:length]
    ends = accumulate(len(word) + spaces for word in words)
    fitting = [word for word, end in zip(words, ends, strict=True) if end - spaces <= length]
    return (" " if spaces else "").join(fitting)


@lru_cache(maxsize=16)
def _crack(truth: str, spaces: bool) -> tuple[str, Trace[str], str]:
    secret = cipher.encipher(truth, rng=1)
    trace = cipher.bigram_attack(secret, ATTACK_STEPS, rng=0)
    return secret, trace, cipher.solve(secret, spaces=spaces).plaintext


class Consultation(_Desk):
    def __init__(self, secret: str, truth: str, guesses: str) -> None:
        super().__init__("Solve")
        self._secret, self._truth = secret, truth
        self.guesses = widgets.Text(guesses, description="Guesses", layout={"width": "420px"})
        self.children = [row(self.guesses, self.go), self.screen]

    def work(self) -> View:
        known = pins(self._secret.split(), self.guesses.value)
        solution = cipher.solve(self._secret, known)
        return ciphers.verdict(self._secret, solution, self._truth, known)


def consultation(secret: str, truth: str, guesses: str) -> Panel:
    """The reader guesses at numbered words, as in "8=elsie, 9=n???r"; the solver does the rest."""
    desk = Consultation(secret, truth, guesses)
    return Panel(desk, still=desk.press())


def pins(words: Sequence[str], guesses: str) -> dict[str, str]:
    """Symbol to letter, from guesses at words that are numbered from 1."""
    guess = r"([0-9]{1,4})\s*=\s*([a-z?]+)"
    if re.sub(guess, "", guesses.lower()).strip(" ,;"):
        raise InputError("Write guesses like 8=elsie, 9=n???r: a word's number, then its letters.")
    known: dict[str, str] = {}
    for number, letters in re.findall(guess, guesses.lower()):
        if not 1 <= int(number) <= len(words):
            raise InputError(f"The words are numbered from 1 to {len(words)}, not {number}.")
        word = words[int(number) - 1]
        if len(word) != len(letters):
            raise InputError(f"Word {number} has {len(word)} figures, not {len(letters)}.")
        for symbol, letter in zip(word, letters, strict=True):
            if letter != "?" and known.setdefault(symbol, letter) != letter:
                raise InputError(f"One figure cannot be both {known[symbol]} and {letter}.")
    return known


class Inbox(_Desk):
    def __init__(self, text: str) -> None:
        super().__init__("Crack it")
        self.text = widgets.Textarea(text, rows=4, layout={"width": "95%"})
        self.children = [self.text, row(self.go), self.screen]

    def work(self) -> View:
        solution = cipher.solve(self.text.value)
        texts = {"Reading": solution.plaintext}
        if solution.words != cipher.simplify(solution.plaintext):
            texts["With word breaks"] = solution.words
        return stack(
            _texts(texts, "" if solution.agreed else NO_AGREEMENT),
            ciphers.confidence(solution.key, solution.confidence),
        )


def inbox(text: str) -> Panel:
    """A box for any cryptogram."""
    desk = Inbox(text)
    return Panel(desk, still=desk.press())


def _texts(labelled: dict[str, str], footnote: str = "") -> Markup:
    style = "font-family:monospace;white-space:pre-wrap;overflow-wrap:anywhere;overflow:auto"
    html = "".join(
        f'<b>{escape(label)}</b><div style="{style};max-height:20em">{escape(text)}</div>'
        for label, text in labelled.items()
    )
    alt = "\n".join([*(f"{label}: {text}" for label, text in labelled.items()), footnote])
    return Markup(f'<div style="line-height:1.35">{html}{escape(footnote)}</div>', alt.strip())
