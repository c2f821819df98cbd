"""Exact rewrites that need less memory. `targets/fitting` decides where they are tried."""

from tosa_passes.rules.fitting import branches, strips

SUMMARIES = {strips.NAME: strips.SUMMARY} | {rule.name: rule.summary for rule in branches.RULES}
