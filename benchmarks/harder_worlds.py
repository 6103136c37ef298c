"""The settings that sampling designs, sites and quotas give. None has a gap unless it says so."""

from dataclasses import replace

import numpy as np

from benchmarks.designs import Quota, Sites, Subsampled, Visitors
from benchmarks.world import World


def all_flagged_and(share):
    """A chart review labels every flagged row, and this share of the rest, or one share for each group."""
    return lambda above, _, group: np.where(above >= 0, 1, np.resize(share, 4)[group])


CHART_REVIEW = Subsampled((6000, 1500, 700, 400), 0.1, 0.9, chance=all_flagged_and(0.05))
OWN_SITES = Sites((2500, 150, 100, 75), 0.3, own_sites=(100, 6, 4, 3), site_sd=(0.1, 0.7, 0.7, 0.7))
SHARED_SITES = Sites((3000, 1500, 600), 0.3, 0.8, sites=12)
QUOTA = Quota((3000, 1500, 500), 0.1, 0.98)

KNOWN = {
    "Chart review": CHART_REVIEW,
    "Chart review, 5 seeds": replace(CHART_REVIEW, seeds=5, row_share=0.95),
    "20 seeds that agree on the small groups only": World(seeds=20, row_share=(0.3, 0.95, 0.95, 0.95)),
    "Groups in 100, 6, 4 and 3 sites": OWN_SITES,
    "Groups in 100, 6, 4 and 3 sites, 5 seeds": replace(OWN_SITES, seeds=5),
    "5 shared sites, gap differs by site": replace(SHARED_SITES, sites=5, gap_sd=0.3),
    "12 shared sites, gap differs by site": replace(SHARED_SITES, site_sd=0.3, gap_sd=0.3),
    "Top 10% flagged at AUC 0.98": QUOTA,
    "Weak for the small groups, 20 seeds": World(auc=(0.8, 0.55, 0.55, 0.55), seeds=20),
}

FURTHER = {
    "Case-control: every case, and 5% of the others": Subsampled(
        (20_000, 3000, 1000, 500), 0.03, 0.85, chance=lambda _, label, __: np.where(label, 1, 0.05)
    ),
    "Chart review that reads 2, 5, 10 and 50% of the unflagged": replace(
        CHART_REVIEW, chance=all_flagged_and((0.02, 0.05, 0.1, 0.5))
    ),
    "A survey that oversamples small groups, where low scores seldom answer": Subsampled(
        (20_000, 2000, 600, 300), 0.2, 0.8,
        chance=lambda above, _, group: np.array([0.1, 0.4, 0.8, 1])[group] * np.exp(above).clip(0.05, 1),
    ),
    "One of 15 sites holds half the rows": replace(SHARED_SITES, site_shares=(14, *[1] * 14), gap_sd=0.3),
    "Groups lean to different ones of 12 sites": replace(SHARED_SITES, segregation=1.5, site_sd=0.4, gap_sd=0.15),
    "The missed patients come most often": Visitors((1000, 200, 80, 40), 0.2, 0.8, stays=3, neglect=0.8),
    "50 rows for each of 300 patients": Visitors((200, 50, 30, 20), 0.2, 0.9, stays=50),
    "60 patients in every shift, with an effect in each": Visitors(
        (30, 20, 10), 0.2, 0.85, stays=30, across_groups=True
    ),
}  # fmt: skip
