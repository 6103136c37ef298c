"""The one exception that realgap raises on purpose, and how it names options.

Messages are written in the command line's spelling, and reworded here for callers in Python.
"""

import re
from collections.abc import Iterable
from difflib import get_close_matches

_OPTIONS = """
    base-url baseline batch-size better bins by cache candidate candidate-threshold categorical chunk-tokens chunks
    cluster confidence-level device draws drop embeddings encoder encoder-precision encoding epochs epsilon equal-size
    exclude fail-on file flag-is flag-rate gap horizon init jobs keep label learning-rate min-group-size missing model
    notes only-seed out outcome patience per pooling positive power precision prediction preset prevalence
    random-state reference reference-share require resamples row-id rows scheduler score sd seed seed-sd seeds share
    split split-seed task test-patients test-share tests text threads threshold time tolerance validation-share value
    weight year
""".split()  # noqa: SIM905
_SWITCHES = """
    all-races blank-is-negative crossed debug fixed-n group-features households intersect leaky-notes resample-rows
    resample-train weighted
""".split()  # noqa: SIM905
_KEYWORDS = {
    **{f"--{name}": f"{name.replace('-', '_')}=" for name in _OPTIONS},
    **{f"--{name}": f"{name.replace('-', '_')}=True" for name in _SWITCHES},
    "--feature": "features=",
    "--figure-format": "format=",
    "--group": "groups=",
    "--metric": "metrics=",
    "--no-households": "households=False",
    "--remedy": "remedies=",
    "--state": "states=",
    "--table-format": "format=",
}

_VERBATIM = r"""(?s)((?<![^\s(=\[])".*?"(?![^\s.,:;?)\]])|`[^`]*`)"""
"""The user's own text, which is in quotes, or a whole command."""
_FLAG = r"(?<![^\s(])(?:a )?(--[a-z-]+)(?![\w/\\-]|\.\w)(?:=| $)?"
"""An option that is no part of a file's name, with its article and what joins it to its value."""
_NUMBER = r"-?\d[\d.e+]*[., ]"
_PHRASES = {
    r"--cluster none\b": "cluster=False",
    r"add --cohort-only": "call realgap.load_mimic",
    r"another --group\b": "another column to groups=",
    r"cannot be (both )?a --feature\b": r"cannot be \1in features=",
    r"--drop (it|the column)\b": r"name \1 in drop=",
    r"(?:--bins |(?<=as in )|(?<=such as ))(.+?)=(18|EDGE),(65|EDGE)": r'bins={"\1": [\2, \3]}',
    rf"--(chunk-tokens|horizon|jobs|missing|seeds|value) (?={_NUMBER})": r"--\1=",
    rf"--missing(?:=(?!{_NUMBER})(.+)(?=\.$)| (\S+)(?= applies))": r'missing="\1\2"',
    r"--(encoding|metric|outcome|task) (?!(?:asks|cannot|is)\b)([a-z][\w-]*)": r'--\1="\2"',
    r"(Add|pass) --seed (?!and )(.+?)(?=, and |\. | with the ids)": r'\1 seed="\2"',
}
"""Advice whose value is not in quotes, or whose words change with the spelling."""


class RealgapError(ValueError):
    """Bad input or usage. The message gives the cause and the fix, and never quotes a row.

    >>> error = RealgapError("--flag-rate needs a --score. Or pass --cluster none.")
    >>> print(error)
    flag_rate= needs score=. Or pass cluster=False.
    >>> print(error.on_command_line)
    --flag-rate needs a --score. Or pass --cluster none.
    """

    def __init__(self, message: str, in_python: str | None = None) -> None:
        super().__init__(in_python or _for_python(message))
        self.on_command_line = message


def _for_python(message: str) -> str:
    if "--" not in message:
        return message
    pieces = re.split(_VERBATIM, re.sub(r'--feature ("\*") --feature (".*")', r"features=[\1, \2]", message))
    pieces[::2] = map(_with_keywords, pieces[::2])
    return "".join(pieces)


def _with_keywords(words: str) -> str:
    for pattern, wording in _PHRASES.items():
        words = re.sub(pattern, wording, words)
    return re.sub(_FLAG, lambda flag: _KEYWORDS.get(flag[1], flag[0]), words)


def did_you_mean(name: str, choices: Iterable[str]) -> str:
    """A sentence that suggests the choice nearest to a mistyped name, or nothing if none is near."""
    spellings = {choice.casefold(): choice for choice in choices}
    nearest = get_close_matches(name.casefold(), spellings, n=1)
    return f' Did you mean "{spellings[nearest[0]]}"?' if nearest else ""
