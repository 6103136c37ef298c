"""Training on a table of features: built-in models, estimators and the user's own functions."""
