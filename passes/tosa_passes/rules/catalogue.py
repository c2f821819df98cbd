"""Every rule of ours, by name."""

from __future__ import annotations

from tosa_passes.rewrite import Rule
from tosa_passes.rules import (
    activations,
    algebra,
    clamps,
    cones,
    gathers,
    idle,
    linear,
    padding,
    scales,
    shuffles,
    slices,
    views,
)

# Those that delete an op come before those that build one.
SIMPLIFY: tuple[Rule, ...] = (
    *idle.RULES,
    *algebra.RULES,
    *clamps.RULES,
    *views.RULES,
    *slices.RULES,
    *padding.RULES,
    *gathers.RULES,
    *activations.RULES,
    *linear.RULES,
    *cones.RULES,
    *scales.RULES,
    *shuffles.RULES,
)


def proposals() -> tuple[Rule, ...]:
    """The rules that only a target applies. They are imported only when they are wanted."""
    from tosa_passes.rules.npu import PROPOSALS

    return PROPOSALS


def all_rules() -> dict[str, Rule]:
    """With those of --tosa-legalize, and those that a target applies."""
    from tosa_passes.rules import cures, legal
    from tosa_passes.rules.fitting import branches

    listed = *SIMPLIFY, *legal.RULES, *proposals(), *cures.CURES, *branches.RULES
    return {rule.name: rule for rule in listed}
