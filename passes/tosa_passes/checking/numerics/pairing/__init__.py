"""What two versions of a function have in common, and what a pipeline changed."""
