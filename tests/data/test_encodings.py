"""Text in any encoding is read right, or with a message that names --encoding."""

import random

import pytest

from realgap import RealgapError
from realgap.data.load.predictions import load_predictions

OTHERS = {
    "gbk": ("回族", "汉族"),
    "shift-jis": ("女性", "男性"),
    "cp1251": ("женский", "мужской"),
    "cp1250": ("muž", "žena", "Čech"),
    "mac-roman": ("Español", "Métis"),
    "utf-16-le": ("a", "b"),
}


def saved(folder, groups, encoding, file="t.csv"):
    line = '{{"g": "{}", "y": {}, "s": 0.5}}\n' if file == "t.jsonl" else "{},{},0.5\n"
    rows = [line.format(group, label) for group in groups for label in "0101"]
    (folder / file).write_bytes("".join(rows if file == "t.jsonl" else ["g,y,s\n", *rows]).encode(encoding))
    return folder / file


def load(source, encoding=None):
    loaded = load_predictions(source, label="y", groups="g", score="s", encoding=encoding)
    return set(loaded.attributes[0].groups), " ".join(note.message for note in loaded.notes if note.code == "encoding")


@pytest.mark.parametrize("file", ["t.csv", "t.jsonl"])
@pytest.mark.parametrize("encoding", OTHERS)
def test_a_named_encoding_is_used(tmp_path, encoding, file):
    groups, note = load(saved(tmp_path, OTHERS[encoding], encoding, file), encoding)
    assert groups == set(OTHERS[encoding])
    assert "--encoding" in note


@pytest.mark.parametrize("encoding", OTHERS)
def test_nothing_is_garbled_in_silence(tmp_path, encoding):
    try:
        _, message = load(saved(tmp_path, OTHERS[encoding], encoding))
    except RealgapError as refusal:
        message = refusal.on_command_line
    assert "--encoding" in message


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16", "utf-32"])
def test_ordinary_encodings_are_found_and_named(tmp_path, encoding):
    groups, note = load(saved(tmp_path, ["Español", "Métis", "Don’t"], encoding))
    assert groups == {"Español", "Métis", "Don’t"}
    assert encoding in note


def test_utf8_is_never_taken_for_anything_else(tmp_path):
    rng = random.Random(0)
    for first, last in [(0xE0, 0xF6), (0x430, 0x45F), (0x4E00, 0x9FFF), (0x2200, 0x22FF)] * 10:
        group = "".join(chr(rng.randint(first, last)) for _ in range(rng.randint(1, 4)))
        assert load(saved(tmp_path, [group, "b"], "utf-8")) == ({group, "b"}, "")
    assert load(saved(tmp_path, ["é", "b"], "utf-8-sig"), "UTF8") == ({"é", "b"}, "")


@pytest.mark.parametrize(
    ("encoding", "cause"),
    [("klingon", "no encoding of text"), ("rot13", "no encoding of text"), ("utf-8", "not UTF-8 throughout")],
)
def test_a_wrong_encoding(tmp_path, encoding, cause):
    with pytest.raises(RealgapError, match=cause):
        load(saved(tmp_path, ["Métis"], "cp1252"), encoding)


def test_an_encoding_where_none_applies(tmp_path):
    for source in ({"y": [0], "g": ["a"], "s": [1]}, *(saved(tmp_path, [], "ascii", f) for f in ("t.pq", "t.xlsx"))):
        with pytest.raises(RealgapError, match="does not apply"):
            load(source, "gbk")
