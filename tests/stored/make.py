"""How the stored run was made. It stands for what users keep, so it is never made again: add a folder per format."""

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


if __name__ == "__main__":
    rng, n = np.random.default_rng(0), 1500
    label, region = rng.random(n) < 0.4, rng.choice(["North", "Süd", ""], n, p=[0.6, 0.35, 0.05])
    table = {"simulated": label, "region": region, "x": label * (2 - 1.5 * (region == "Süd")) + rng.normal(size=n)}
    design = {"cluster": np.arange(n) // 2, "weight": rng.integers(1, 4, n)}
    out = HERE / "simulated-format-1"
    run = realgap.sweep(table, label="simulated", groups="region", model=noisy, seeds=5, out=out, jobs=1, **design)
    (out / "realgap.lock").unlink(missing_ok=True)
    realgap.audit(run).gaps.select("group", "metric", "estimate", "conf_low", "conf_high", "verdict").write_csv(
        HERE / "simulated-format-1.csv"
    )
