"""Impact ratios in plain words."""

MEASURES = {
    "selected": "Selection rate",
    "not_flagged": "Share not flagged",
    "above_median": "Share scored above the overall median",
    "not_above_median": "Share scored at or below the overall median",
}


def explanation(flag_is: str | None) -> str:
    outcome = {
        "benefit": "A flag or a high score is the good outcome.",
        "harm": "A flag is a harm here, so the good outcome is not to be flagged.",
        None: "A flag or a high score is taken as the good outcome. If it is a harm, audit with --flag-is harm.",
    }
    return (
        "How often each group gets the good outcome, over the known group with 2% of the rows or more that gets it "
        f"most. {outcome[flag_is]} The four-fifths rule is about the ratio as seen; its interval, which is not "
        "corrected for the number of groups, says whether that could be luck. This shows no compliance with any law."
    )


def side(four_fifths: str | None, beyond_noise: bool | None) -> str:
    """Where a ratio lies, and how sure that is."""
    if four_fifths not in ("below", "above"):
        return four_fifths or "withheld"
    place = "below four fifths" if four_fifths == "below" else "at or above four fifths"
    return place + {True: ", beyond noise", False: ", but may be luck", None: ""}[beyond_noise]
