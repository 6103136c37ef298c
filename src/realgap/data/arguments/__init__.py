"""The caller's arguments, each a column name or an array of some shape, as columns of equal length."""
