"""Arrays in, arrays out: metrics, intervals, verdicts and power."""
