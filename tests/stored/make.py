"""How the stored runs were made. They stand for what users keep, so none is made again: add folders per format."""

from pathlib import Path

import numpy as np

import realgap

HERE = Path(__file__).parent


def noisy(shuffle_seed, init_seed, data):
    if init_seed == 905:
        raise ArithmeticError
    rng = np.random.default_rng(init_seed)
    return [
        part.matrix[:, 0] + rng.normal(0, 0.3, len(part)).astype(np.float32) for part in (data.validation, data.test)
    ]


def format_1():
    rng, n = np.random.default_rng(0), 1500
    label, region = rng.random(n) < 0.4, rng.choice(["North", "Süd", ""], n, p=[0.6, 0.35, 0.05])
    table = {"simulated": label, "region": region, "x": label * (2 - 1.5 * (region == "Süd")) + rng.normal(size=n)}
    return table, {"cluster": np.arange(n) // 2, "weight": rng.integers(1, 4, n)}


def format_2(outcome):
    rng, n = np.random.default_rng(0), 500
    x, region = rng.normal(size=n), rng.choice(["North", "Süd"], n)
    days = 5 + x + rng.normal(size=n) * (1 + (region == "Süd"))
    grades = np.array(["low", "mid", "über"])[np.digitize(days, [4, 6])]
    label = {"binary": days > 5, "multiclass": grades, "continuous": days}[outcome]
    return {"simulated": label, "region": region, "x": x}, {
        "cluster": np.arange(n) // 2,
        "weight": rng.integers(1, 4, n),
    }


def store(name, table, design, **recipe):
    run = realgap.sweep(table, label="simulated", groups="region", out=HERE / name, jobs=1, **design, **recipe)
    (HERE / name / "realgap.lock").unlink(missing_ok=True)
    gaps = realgap.audit(run).gaps.select("group", "metric", "estimate", "conf_low", "conf_high", "verdict")
    gaps.write_csv(HERE / f"{name}.csv")


if __name__ == "__main__":
    if not (HERE / "simulated-format-1").exists():
        store("simulated-format-1", *format_1(), model=noisy, seeds=5)
    for outcome in ("binary", "multiclass", "continuous"):
        if not (HERE / f"simulated-format-2-{outcome}").exists():
            store(f"simulated-format-2-{outcome}", *format_2(outcome), model="forest", seeds=2)
