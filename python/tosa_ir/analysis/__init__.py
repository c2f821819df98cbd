"""What can be told about a graph without changing it."""
