"""A model's scores and decisions as seeds × rows, from any of the layouts that they come in."""
