"""Results as people read them. No statistics are done here."""
