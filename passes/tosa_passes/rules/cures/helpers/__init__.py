"""What the cures share. No module here holds a rule."""
