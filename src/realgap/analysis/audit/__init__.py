"""The audit: each group's metrics, a verdict on each gap, and the further analyses."""
