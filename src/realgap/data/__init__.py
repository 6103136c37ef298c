"""Input: from whatever the user has to `Predictions`, or to the rows and features of a sweep.

Each folder builds only on those before it:

- `columns` gives one column a meaning: numbers, a label, groups, ids or times.
- `tables` reads files and frames as columns, and loses no row.
- `arguments` finds the column that each of the caller's arguments names or holds.
- `clusters` looks in the other columns for what ties rows together.
- `outputs` reads a model's scores and decisions as seeds × rows.
- `load` puts all that together, with a function for each kind of input.
"""
