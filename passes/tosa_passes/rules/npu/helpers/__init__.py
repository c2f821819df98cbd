"""What the rules in the folder above compute and build with. No rule is here."""
