"""The parts of a split. Runs store these numbers."""

TRAIN, VALIDATION, TEST = range(3)
PARTS = ("train", "validation", "test")
