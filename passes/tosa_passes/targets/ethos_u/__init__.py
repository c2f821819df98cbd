"""Arm's Ethos-U NPUs: `vela` compiles and prices a module, and `emulator` runs what Vela made."""
