"""Figures, as lists of small panels. A page lays them out to fit its screen, and an export sets them in a grid."""
