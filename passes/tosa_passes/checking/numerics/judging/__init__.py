"""Whether what two versions computed is the same, but for rounding."""
