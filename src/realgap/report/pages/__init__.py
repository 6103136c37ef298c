"""One layout for each kind of result. It serves the terminal, the page, Markdown and the notebook."""
