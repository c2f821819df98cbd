"""Which pass, rewrite and op a mismatch comes from."""
