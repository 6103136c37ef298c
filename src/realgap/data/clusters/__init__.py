"""Finding the rows that belong together, by what the table holds. docs/clusters.md gives the rules."""
