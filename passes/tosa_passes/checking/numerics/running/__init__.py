"""The inputs of each trial, and the runs of either version on them."""
