"""From a table of texts to a problem for each of its labels, all on one split."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from realgap.data.load.texts import TextTable
from realgap.training.run import Problem
from realgap.training.split import Shares, check_parts
from realgap.training.text.copies import Copies


def split_texts(table: TextTable, shares: Shares, copies: Copies | None, folders: Sequence[Path]) -> list[Problem]:
    """The split looks at no label, so that a task's result is the same whichever others are asked for.

    Copies of a text go to one part. Where they cannot, as in the user's own split, those in training are left out.
    """
    joined = copies.joined_with(table.rows.cluster) if copies else table.rows.cluster
    part = shares.divide(replace(table.rows, cluster=joined) if table.part is None else table.rows, table.part)
    left_out = copies.seen_too_early(part) if copies else np.zeros(len(part), bool)
    is_joined = joined is not table.rows.cluster
    notes = copies.notes(joined=is_joined, left_out=bool(left_out.any())) if copies else ()
    problems = []
    for (rows, among), folder in zip(table.tasks, folders, strict=True):
        if joined is not None and is_joined:
            rows = replace(rows, cluster=np.unique(joined[among], return_inverse=True)[1])
        if left_out[among].any():
            rows, among = rows.take(np.flatnonzero(~left_out[among])), among[~left_out[among]]
        check_parts(rows, part[among])
        problems.append(Problem(replace(rows, notes=rows.notes + notes), part[among], among, folder, shares.settings))
    return problems
