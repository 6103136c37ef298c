"""The seed study: what training seeds do to each group."""
