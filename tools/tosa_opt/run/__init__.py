"""The `tosa-run` command."""
