"""A document as terminal text, HTML or Markdown. In each, users' text stays text."""
