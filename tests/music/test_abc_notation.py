import pytest
from music21 import converter, corpus

from course_utils import music
from course_utils.music.reading import parse_tunes


def parts(body, header="L:1/4\nK:C"):
    return parse_tunes(f"X:1\n{header}\n{body}\n".encode(), "a.abc")[0].read_parts()


@pytest.mark.parametrize(
    ("body", "pitches"),
    [
        ("^F G F G|F4|", (66, 67, 66, 67, 65)),
        ("^F f =F F|", (66, 78, 65, 65)),
        ("%%propagate-accidentals octave\n^F f F|", (66, 77, 66)),
        ("[D^F] F [DF] __B|", (66, 66, 66, 69)),
        ("^F4-|F2 F2|", (66, 65)),
        ("C, c' [K:D] F|\nK:F\nB|", (48, 84, 66, 70)),
        ('HC !trill!D ~E .F uG +fermata+A "^>"B|', (60, 62, 64, 65, 67, 69, 71)),
        ("|:C|1 D:|2 E||[1 F:|[2 G|]", (60, 62, 64, 65, 67)),
        ("C D|\nw: a bad egg\nE % F\n\nG|\n\nAdd a fade", (60, 62, 64, 67)),
        ("+CEG+ +ff+D|", (67, 62)),
        ("C D & e2|F|", (76, 65)),
    ],
)
def test_pitches(body, pitches):
    assert parts(body)[0].melody.pitches == pitches


@pytest.mark.parametrize(
    ("body", "pitches", "durations"),
    [
        ('"C"E2 G2-|"G7"G2 D2|', (64, 67, 62), (2, 4, 2)),
        ("[C-E]2 [CG]2|", (64, 67), (2, 2)),
        ("[CE-]2 [DE]2|[CG]2- [CG]2|", (64, 67), (4, 4)),
        ("C-D C/ D// E3/2|", (60, 62, 60, 62, 64), (1, 1, 0.5, 0.25, 1.5)),
        ("(C>D) E<(F G)>>A|", (60, 62, 64, 65, 67, 69), (1.5, 0.5, 0.5, 1.5, 1.75, 0.25)),
        ("(3CDE (3:2:2F2G A|", (60, 62, 64, 65, 67, 69), (2 / 3,) * 3 + (4 / 3, 2 / 3, 1)),
        ("z {ga}C x D|Z3|z E z2|", (60, 62, 64), (2, 2, 1)),
        ("C [L:1/8] D|", (60, 62), (1, 0.5)),
    ],
)
def test_rhythm(body, pitches, durations):
    melody = parts(body)[0].melody
    assert (melody.pitches, melody.durations) == (pitches, durations)


@pytest.mark.parametrize(
    ("key", "names"),
    [
        ("Bb", "C F Bb"),
        ("F#m", "C# F# B"),
        ("E Dorian", "C# F# B"),
        ("Bloc", "C F B"),
        ("D =c", "C F# B"),
        ("D exp _b", "C F Bb"),
        ("HP", "C# F# B"),
        ("none", "C F B"),
        ("G clef=bass", "C F# B"),
        ("C treble-8", "C3 F3 B3"),
        ("C transpose=-2", "Bb3 Eb A"),
    ],
)
def test_keys(key, names):
    assert parts("CFB|", f"K:{key}")[0].melody.pitches == music.Melody.from_names(names).pitches


def test_metre_sets_the_default_length_and_a_short_bar_is_a_pickup():
    melody = parts("A|B8|", "M:2/4\nK:Gm")[0].melody
    assert (melody.durations, melody.pickup, melody.sharps) == ((0.25, 2), 0.25, -2)


def test_voices_are_parts_and_drums_are_not():
    header = 'V:1 name="Flute"\nV:2 octave=-1\nV:3 clef=perc\nK:G'
    found = parts("[V:1]^c|\n[V:2]F|\n[V:3]E|\nV:1\nc|", header)
    assert [(p.name, p.melody.pitches) for p in found] == [("Flute", (73, 72)), ("2", (54,))]


@pytest.mark.parametrize(
    ("body", "header", "cause"),
    [
        ("C # D", "K:C", "Line 3: '#'"),
        ("[C" + "!a" * 200, "K:C", r"Line 3: '\['"),
        ("C/0", "K:C", "not a note length"),
        ("C", "K:H", "not a key"),
        ("C", "M:waltz\nK:C", "not a metre"),
        ("C|D|", "T:Air", "key line"),
        ("z4|", "K:C", "no melody"),
    ],
)
def test_faults_are_named(body, header, cause):
    with pytest.raises(ValueError, match=cause):
        parts(body, header)


def test_agrees_with_music21_on_a_plain_reel():
    path = corpus.getWork("ryansMammoth/AllTheGoReel")
    peer = converter.parse("%abc-2.1\n" + path.read_text(encoding="utf-8"), format="abc")
    ours, theirs = music.read_melody(path), music.melody_from_stream(peer)
    assert (ours.pitches, ours.durations) == (theirs.pitches, theirs.durations)
