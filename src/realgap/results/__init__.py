"""What the verbs return: each puts an analysis together, and shows itself through `report`."""
