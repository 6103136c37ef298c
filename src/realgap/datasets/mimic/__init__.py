"""The clinical paper's tasks, from the raw files of MIMIC-III or MIMIC-IV."""
