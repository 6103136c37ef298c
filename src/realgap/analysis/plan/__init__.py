"""What a plan assumes of each metric's rows, and the search for how many it takes."""
