"""Optimising for a back end: rules propose, and the target decides.

`target` says what a back end must answer, and `ethos_u` answers for Arm's NPUs. The rest knows no back end.
`tuning` has the order of the work: `curing` makes the input compile, `search` makes it cheaper by the
`objective` (in rounds of `survey` and `confirm`), and `running` and `mending` see that it computes the same.
"""
