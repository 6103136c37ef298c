"""Person records of the American Community Survey, as the tables of eight prediction tasks."""
