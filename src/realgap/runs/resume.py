"""Whether a sweep may go on with a stored run and, if not, what differs."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from realgap.errors import RealgapError
from realgap.runs.layout import cluster_column
from realgap.runs.outdated import faults, is_outdated
from realgap.wording import listing

Manifest = dict[str, Any]

_SHOWN_BY_THE_DATA = ("columns", "test_share", "validation_share", "split_seed")
"""Settings that matter only through the rows and their split, which the data's fingerprint covers."""
_OTHER_RECIPE = "another recipe: the model's parameters, code or a variable that it uses have changed"
_AFRESH = "To train afresh, choose another --out."


def check_same(folder: Path, stored: Manifest, wanted: Manifest) -> None:
    """Refuse to add seeds that would not be of the same recipe, trained and tested on the same rows."""
    if (difference := _difference(stored, wanted)) is None:
        return
    sentences = [f"{folder} holds a run with {difference}.", *_details(stored, wanted), "Nothing was changed."]
    known_faults = [note.message for note in faults(stored)]
    raise RealgapError(" ".join([*sentences, *(known_faults or _ways_on(stored, wanted))]))


def _difference(stored: Manifest, wanted: Manifest) -> str | None:
    old, new = stored["settings"], wanted["settings"]
    if stored["outcome"] != wanted["outcome"]:
        return f"another outcome ({stored['outcome']}, and not {wanted['outcome']})"
    if stored["classes"] != wanted["classes"]:
        return "other classes"
    same_data = stored["fingerprints"]["data"] == wanted["fingerprints"]["data"]
    ignored = _SHOWN_BY_THE_DATA if same_data else ()
    if changed := [name for name in old | new if old.get(name) != new.get(name) and name not in ignored]:
        return f"other settings ({', '.join(changed)})"
    if not same_data:
        return "other data"
    if stored["fingerprints"]["recipe"] != wanted["fingerprints"]["recipe"]:
        return _OTHER_RECIPE
    return None


def _details(stored: Manifest, wanted: Manifest) -> Iterator[str]:
    """What the manifests show of how the rows and features differ."""
    if stored["outcome"] != wanted["outcome"]:  # which splits the rows in another way too
        return
    before, now = _kinds(stored), _kinds(wanted)
    for old, new in dict.fromkeys((before.get(name), now.get(name)) for name in before | now):
        if old != new:
            names = [name for name in before | now if (before.get(name), now.get(name)) == (old, new)]
            yield f"Then {old or 'no feature'}, and now {new or 'no feature'}: {listing(names, 5)}."

    if (cluster := cluster_column(wanted)) not in (None, cluster_column(stored)) and _records_clusters(stored):
        yield f'Rows are now tied together by "{cluster}".'
    n_stored, n_wanted = (sum(each["rows"].values()) for each in (stored, wanted))

    def attributes_differ(key: str) -> bool:
        return [each.get(key) for each in stored["attributes"]] != [each.get(key) for each in wanted["attributes"]]

    if n_stored != n_wanted:
        yield f"It has {n_stored:,} rows, and there are now {n_wanted:,}."
    elif stored["fingerprints"]["test_rows"] != wanted["fingerprints"]["test_rows"]:
        yield "The rows are split differently."
    elif attributes_differ("groups"):
        yield "The groups differ."
    elif stored["rows"] != wanted["rows"]:
        yield "Other rows are trained on."
    elif attributes_differ("training_positives"):
        yield "The labels, or who is in which group, differ."


def _ways_on(stored: Manifest, wanted: Manifest) -> Iterator[str]:
    cluster = cluster_column(wanted)
    if _difference(stored, wanted) == _OTHER_RECIPE:
        yield (
            "Another version of Python counts too, and so does what a variable holds, unless the model only appends "
            "to it. Keep a training's results in data.remarks."
        )
    if not is_outdated(stored):
        yield f"To resume it, give the data and options that made it. {_AFRESH}"
    elif cluster and _records_clusters(stored) and not cluster_column(stored):
        yield (
            f'An earlier realgap made it, and may have put rows with the same "{cluster}" in both training and test, '
            f"which flatters a model. {_AFRESH} Only if those rows do not belong together, resume it with "
            "--cluster none (in `realgap acs`, --no-households)."
        )
    else:
        yield (
            "If these are the data and options that made it, an earlier realgap read them differently, as "
            f"CHANGELOG.md describes, and it cannot be resumed. {_AFRESH}"
        )


def _records_clusters(manifest: Manifest) -> bool:
    """An earlier run of texts does not say which column it used."""
    return not is_outdated(manifest) or "columns" in manifest["settings"]


def _kinds(manifest: Manifest) -> dict[str, str]:
    settings = manifest["settings"]
    categorical = set(settings.get("categorical", ()))
    return {name: "categories" if name in categorical else "numbers" for name in settings.get("features", ())}
