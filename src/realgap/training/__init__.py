"""From a recipe to a run: the split, the seeds, one run loop, its workers, and a trainer for each kind of model."""
