"""Whether ids and stacked runs are found where they are, and only there. Every true gap is 0."""

import numpy as np
import polars as pl

import realgap
from benchmarks.markdown import main, print_table
from benchmarks.real_scores import DATA
from realgap.data.load.predictions import load_predictions

COLUMNS = {"label": "y", "groups": "g", "score": "s"}


def patients(rng, n_patients, rows_each, *, shares=(0.5, 0.5), likeness=0.6, equal=False):
    """A table in order of patient, whose id is `ref`. `likeness` is the patient's share of the variance."""
    sizes = np.full(n_patients, rows_each) if equal else rng.geometric(1 / rows_each, n_patients)
    who = np.repeat(np.arange(n_patients), sizes)

    def noise():
        return likeness**0.5 * rng.normal(size=n_patients)[who] + (1 - likeness) ** 0.5 * rng.normal(size=len(who))

    label = noise() > 0.5
    group = rng.choice(len(shares), n_patients, p=shares)[who]
    return pl.DataFrame({"ref": who + 1000, "g": group, "y": label, "s": label + noise()})


def people(rng, n):
    """A row for each person, beside ordinary columns that go with the group or the outcome."""
    age, area, diagnosis = rng.integers(18, 90, n), rng.integers(0, 300, n), rng.zipf(1.5, n) % 500
    risk = (age - 54) / 20 + rng.normal(0, 0.3, 300)[area] + rng.normal(0, 0.7, 500)[diagnosis] + rng.normal(0, 0.5, n)
    return pl.DataFrame(
        {
            "g": rng.random(n) < rng.beta(2, 2, 300)[area],
            "y": risk + rng.logistic(size=n) > 1,
            "s": risk,
            "band": np.digitize(age, [40, 65]),
            "age": age,
            "area": area + 10_000,
            "condition": [f"D{code}" for code in diagnosis],
            "points": (600 + 50 * risk + rng.normal(0, 5, n)).astype(int),
            "stands_for": rng.integers(20, 200, n),
            "day": (np.datetime64("2024-01-01") + rng.integers(0, 365, n)).astype(str),
            "number": rng.permutation(n),
        }
    )


def runs(rng, n, n_runs, noise=0.3):
    """The same people under several runs, one run below the other."""
    group, label, effect = rng.choice(3, n, p=[0.5, 0.3, 0.2]), rng.random(n) < 0.3, rng.normal(size=n)
    one = {"g": group, "y": label}
    return pl.concat(
        pl.DataFrame(one | {"s": label + effect + rng.normal(0, noise, n), "k": np.full(n, run)})
        for run in range(n_runs)
    )


def shuffled(table, rng):
    return table[rng.permutation(len(table))]


def false_alarm(table, **options):
    threshold = table["s"].quantile(0.8)
    result = realgap.audit(table, **COLUMNS, threshold=threshold, **options)
    return (result.gaps["verdict"] == "gap").any(), result.settings["clustered"]


def rates(tables):
    """How often an id is found, and false alarms by default and with --cluster none."""
    outcomes = [(*false_alarm(table), false_alarm(table, cluster=False)[0]) for table in tables]
    alarms, found, alarms_without = np.mean(outcomes, axis=0).tolist()
    return [found, alarms, alarms_without]


def diabetes_tables(replications, n_patients=None):
    """All of the file's columns, with the id renamed. The score is the number of earlier stays and visits."""
    table = pl.read_csv(DATA / "diabetes130.csv.gz", infer_schema_length=None).rename({"patient_nbr": "ref"})
    table = table.with_columns(
        y=pl.col("readmitted") == "<30",
        s=pl.col("number_inpatient") + pl.col("number_emergency") / 2 + pl.col("time_in_hospital") / 20,
    )
    who, rng = np.unique(table["ref"], return_inverse=True)[1], np.random.default_rng(130)
    for _ in range(replications):
        group = rng.choice(4, who.max() + 1, p=[0.6, 0.25, 0.1, 0.05])[who]
        chosen = rng.permutation(who.max() + 1)[who] < (n_patients or np.inf)
        yield table.with_columns(g=group).filter(chosen)


def diabetes(scale):
    sizes = {"All 71,518": None, "10,000": 10_000}
    print_table(
        ["Patients", "Id found", "False alarms", "With --cluster none"],
        ([name, *rates(diabetes_tables(round(500 * scale), size))] for name, size in sizes.items()),
    )


def worlds(scale):
    rng = np.random.default_rng(0)

    def row(n_patients, rows_each, shares=(0.5, 0.5), by_group=False):
        tables = (shuffled(patients(rng, n_patients, rows_each, shares=shares), rng) for _ in range(round(200 * scale)))
        if by_group:
            tables = (each.with_columns(ref=pl.col("ref") + pl.col("g") * n_patients) for each in tables)
        groups = " and ".join(f"{share:.0%}" for share in shares) + (", numbered by group" if by_group else "")
        return [n_patients, rows_each, groups, *rates(tables)]

    settings = [(2000, 2), (100, 3), (40, 10), (500, 10), (100, 50), (300, 200), (30, 200)]
    settings += [(500, 5, (0.95, 0.05)), (500, 5, (0.5, 0.5), True)]
    print_table(
        ["Patients", "Mean rows each", "Groups", "Id found", "False alarms", "With --cluster none"],
        (row(*setting) for setting in settings),
    )


def outcome(table, **options):
    """The column that was taken for an id, "refused", or None."""
    try:
        return load_predictions(table, **(COLUMNS | options)).cluster_column
    except realgap.RealgapError:
        return "refused"


def no_id(scale):
    rng = np.random.default_rng(1)

    def row(n):
        seen = [outcome(people(rng, n), groups=groups) for groups in ("g", "band") for _ in range(round(250 * scale))]
        refused = seen.count("refused")
        return [n, (len(seen) - seen.count(None) - refused) / len(seen), refused / len(seen)]

    print_table(["Rows", "False finds", "False refusals"], map(row, (60, 200, 1_000, 10_000)))


def stacks(scale):
    rng = np.random.default_rng(2)
    layouts = {
        "One below the other": lambda table: table.drop("k"),
        "Shuffled within runs": lambda table: shuffled(table, rng).sort("k", maintain_order=True).drop("k"),
        "Shuffled, with a column of runs": lambda table: shuffled(table, rng),
        "Shuffled, with none": lambda table: shuffled(table, rng).drop("k"),
        "Shuffled, less 5 rows, with a column named run": lambda table: shuffled(table, rng)[5:].rename({"k": "run"}),
        "The same, under another name": lambda table: shuffled(table, rng)[5:],
    }

    def refused(layout, n_runs):
        return float(np.mean([outcome(layout(runs(rng, 500, n_runs))) == "refused" for _ in range(round(200 * scale))]))

    print_table(
        ["500 cases, refused", "2 runs", "3", "5", "10"],
        ([name, *(refused(layout, n_runs) for n_runs in (2, 3, 5, 10))] for name, layout in layouts.items()),
    )


if __name__ == "__main__":
    main(__doc__, diabetes, worlds, no_id, stacks)
