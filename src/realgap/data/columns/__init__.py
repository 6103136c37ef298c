"""One column at a time: what its cells mean, as labels, scores, groups, ids, weights or features."""
