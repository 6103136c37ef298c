"""From the columns that the caller named to `Predictions`, or to rows to train on."""
