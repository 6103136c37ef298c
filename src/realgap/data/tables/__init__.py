"""One module for each kind of source, each giving a `Table`."""
