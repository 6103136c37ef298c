"""Users' tables in, `Predictions` out."""
