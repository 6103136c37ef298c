"""A plan for the terminal."""

from realgap.analysis.plan import Plan
from realgap.report import words
from realgap.report.terminal.page import Page
from realgap.wording import count


def plan_page(plan: Plan) -> Page:
    page, settings = Page(), plan.settings
    metric = settings["metric"]

    def gap(size: float) -> str:
        return f"a gap of {words.difference(size, metric, signed=False)} in the {words.title(metric)}"

    def needs(rows: int | None, seeds: int | None) -> str:
        if rows is None:
            return "out of reach."
        trained = f" and {seeds:,} seeds" if seeds != 1 else ""
        more = f" With {settings['seeds']:,} seeds no number of rows would do." * (seeds != settings["seeds"])
        return f"{words.about(rows)} rows ({words.about(rows * settings['share'])} of the group){trained}.{more}"

    if settings["gap"] is not None:
        page.say(f"To detect {gap(settings['gap'])}: {needs(plan.rows_to_detect, plan.seeds_to_detect)}", "bold")
        page.say(
            f"To rule it out, if there is none: {needs(plan.rows_to_rule_out, plan.seeds_to_rule_out)}",
            "bold",
        )
        page.say(f"To rule it out, audit with --tolerance {settings['gap']:g}.")
    if settings["rows"] is not None:
        found = "no gap, however large" if plan.smallest_gap is None else f"{gap(plan.smallest_gap)}, or larger"
        page.say(f"{count(settings['rows'], 'row')} can detect {found}.", "bold")

    shares = (
        ("prevalence", "prevalence"),
        ("flag_rate", "flag rate"),
        ("share", "group"),
        ("reference_share", "reference"),
    )
    assumed = [f"{name} {100 * settings[key]:.3g}%" for key, name in shares if settings[key] is not None]
    assumed += [
        f"{words.title(metric)} {words.value(settings['value'], metric)} in the reference",
        f"{count(settings['tests'], 'test')} in the audit (--tests)",
        f"seeds move the gap with SD {settings['seed_sd']:g}"
        if settings["seed_sd"]
        else "seeds change nothing (--seed-sd)",
        "independent, equally weighted rows",
    ]
    page.say()
    page.say(f"For a chance of {settings['power']:.0%}, assuming: {'; '.join(assumed)}.", "dim")
    return page
