"""An audit's findings in plain words."""

from realgap.analysis.disclosure.bounds import WITHHELD, Bounded, least, most
from realgap.analysis.tables import REAL_BUT_SMALL
from realgap.report import numbers, words
from realgap.report.numbers import Row
from realgap.report.view import View
from realgap.wording import count

IMPACT_MEASURES = {
    "selected": "Selection rate",
    "not_flagged": "Share not flagged",
    "above_median": "Share scored above the overall median",
    "not_above_median": "Share scored at or below the overall median",
}


def subject(view: View) -> str:
    """What was audited."""
    settings = view.settings
    parts = [words.rows(view.n_rows), "1 model" if settings["n_seeds"] == 1 else f"{settings['n_seeds']:,} seeds"]
    if cuts := words.thresholds(settings):
        parts.append(f"flagged {words.at_scores(cuts)}")
    if settings["seed_thresholds"]:
        parts.append("flagged at the run's thresholds")
    if settings["flag_rate"] is not None:
        parts.append(f"top {100 * settings['flag_rate']:g}% flagged")
    return words.subject(settings, *parts)


def headline(view: View) -> str:
    verdicts = view["gaps"]["verdict"].to_list()
    if not view.settings["metrics"]:
        return "No gap was tested: these scores have neither a label nor a threshold. See the impact ratios."
    if not verdicts:
        what = "the group or its reference" if view.audited else "the class"
        withheld = f"No gap can be shown: in each, {what} is withheld."
        return withheld if len(view.result.gaps) else "There are no two groups to compare."
    whom = "this model" if view.settings["n_seeds"] == 1 else "this training recipe"
    if real := verdicts.count("gap"):
        found = _so_many(real, "real")
    else:
        is_small = view["gaps"]["reason"].str.starts_with(REAL_BUT_SMALL).any()
        found = f"none is shown to be {'beyond tolerance' if is_small else 'real'}"
    meanings = words.VERDICTS | {"equivalent": words.VERDICTS["equivalent"] + _for_whom(view)}
    rest = ", ".join(
        f"{n:,} cannot be told yet" if verdict == "inconclusive" else _so_many(n, meanings[verdict])
        for verdict in ("equivalent", "inconclusive", "undefined", WITHHELD)
        if (n := verdicts.count(verdict))
    )
    return words.sentences(f"Of {count(len(verdicts), 'gap')} measured for {whom}, {found}.", rest and f"{rest}.")


def for_seeds_only(view: View) -> tuple[list[Row], bool]:
    """The gaps that are within tolerance for these seeds and not yet for the recipe, and whether that is all such."""
    rows = view.rows("gaps", verdict="equivalent")
    limited = [row for row in rows if words.only_these_seeds(row, view.settings)]
    return limited, len(limited) == len(rows)


def _for_whom(view: View) -> str:
    limited, is_all = for_seeds_only(view)
    these = f"for these {view.settings['n_seeds']:,} seeds only"
    return "" if not limited else f" {these}" if is_all else f" ({len(limited):,} of them {these})"


def _so_many(n: int, what: str) -> str:
    return f"{n:,} {'is' if n == 1 else 'are'} {what}"


def base_rates(row: Row) -> str:
    """Beside a gap that they may explain, where they are known."""
    own, other = row["base_rate"], row["reference_base_rate"]
    shown = row["definition"].follows_base_rate and None not in (own, other)
    return f"base rates {own:.1%} vs {other:.1%}" if shown else ""


def seed_story(row: Row) -> str:
    """How the seeds' own gaps range, and why one model's gap varies."""
    if row["seed_share"] is None or row["seed_low"] is None:
        return ""
    low, high = numbers.difference(row, "seed_low", unit=False), numbers.difference(row, "seed_high")
    return (
        f"by seed {low} to {high}; variance: seed {row['seed_share']:.0%}, "
        f"sampling {row['sampling_share']:.0%}, interaction {row['interaction_share']:.0%}"
    )


def criterion(row: Row, settings: Row) -> str:
    """The verdict on a criterion of fairness."""
    verdict, gaps = row["verdict"], row["n_groups_with_gap"]
    pair = f"{row['higher']} and {row['lower']}" if row["higher"] and row["lower"] else None
    if verdict == "equivalent" and words.only_these_seeds(row, settings):
        return f"met for these {settings['n_seeds']:,} seeds only"
    if verdict == "inconclusive" and pair:
        return f"{words.VERDICTS[verdict]}: {pair} may differ"
    if verdict != "gap":
        return ("met, " if verdict == "equivalent" else "") + words.VERDICTS[verdict]
    if row["criterion"] == "calibration" and pair and row["metrics"]:
        how = "at the same score, the risk is higher" if row["metrics"] == "risk" else "risk rises more with the score"
        more = f", and {least(gaps) - 1:,.0f} more" if least(gaps) > 1 else ""
        return f"not met: {how} for {row['higher']} than {row['lower']}{more}"
    if not most(gaps):
        return f"not met: a real gap between {pair or 'two groups'}"
    if isinstance(gaps, Bounded) or isinstance(row["n_groups"], Bounded):
        or_more = " or more" if least(gaps) < most(gaps) else ""
        return f"not met: real gaps in {count(int(least(gaps)), 'group')}{or_more}"
    return f"not met: real gaps in {gaps} of {count(row['n_groups'], 'group')}"


def about_impact(flag_is: str | None) -> str:
    outcome = {
        "benefit": "A flag or a high score is the good outcome.",
        "harm": "A flag is a harm here, so the good outcome is not to be flagged.",
        None: "A flag or a high score is taken as the good outcome. If it is a harm, audit with --flag-is harm.",
    }
    return (
        "How often each group gets the good outcome, over the known group with 2% of the rows or more that gets it "
        f"most. {outcome[flag_is]} The four-fifths rule is about the ratio as seen; its interval says whether "
        "that could be luck, allowing for another group being the true leader but not for how many ratios are shown. "
        "This shows no compliance with any law."
    )


def impact_side(four_fifths: str | None, beyond_noise: bool | None) -> str:
    """Where an impact ratio lies, and how sure that is."""
    if four_fifths not in ("below", "above"):
        return four_fifths or "withheld"
    place = "below four fifths" if four_fifths == "below" else "at or above four fifths"
    return place + {True: ", beyond noise", False: ", but may be luck", None: ""}[beyond_noise]
