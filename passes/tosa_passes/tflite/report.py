"""The report on a written file. Its `before` is Vela's own result, if the input was a .tflite file."""

from __future__ import annotations

import dataclasses
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from typing import Any

from tosa_ir.tflite.model import ETHOS_U
from tosa_passes.targets.report import Saving, TargetReport
from tosa_passes.targets.target import Price, Target
from tosa_passes.tflite.files import File, work_in
from tosa_passes.transforms.layout.report import LayoutReport, combined
from tosa_passes.transforms.partition.report import Group, Placement

_TOTALS: dict[str, Callable[[Iterable[Any]], Any]] = {"cost": sum, "size": sum, "sram": max, "dram": max}


def report_on(target: Target, file: File, baseline: File | None, outcome: str) -> LayoutReport:
    searches, savings = [*file.earlier, *file.searches], dict[str, Saving]()
    for name, places, saved in (saving for search in searches for saving in search.rewrites):
        earlier = savings.get(name, Saving(name, 0, 0))
        savings[name] = Saving(name, earlier.places + places, earlier.saved + saved)
    starts = file.earlier or file.searches
    figures = TargetReport(
        target.name,
        target.unit,
        baseline.price if baseline else _unsearched(file, starts),
        file.price,
        list(savings.values()),
        sum(search.trials for search in searches),
        refusal=None if baseline else starts[0].refusal,
        trials_ran_out=any(search.trials_ran_out for search in searches),
        run=next((run for run in file.runs if run.unchecked), file.run),
        work_before=baseline.work
        if baseline
        else sum((Counter(each.work_before) for each in starts), Counter()),
        work_after=file.work,
        ops_before=[op for search in starts for op in search.ops_before],
        ops_after=[op for search in file.searches for op in search.ops_after],
    )
    groups = [
        Group(
            f"{ETHOS_U} {n}",
            work_in(op).get("operations", 0),
            sum(x.nbytes for x in op.operands[4:] + op.outputs),
        )
        for n, op in enumerate(file.model.main.npu_operators)
    ]
    placement = Placement(
        target.name, groups, file.host, outcome, len(baseline.host) if baseline else None, file is baseline
    )
    layouts = combined(file.layouts) if file.layouts else LayoutReport(0, 0, (), True)
    return dataclasses.replace(layouts, target=figures, placement=placement)


def _unsearched(file: File, starts: Sequence[TargetReport]) -> Price:
    """The file's price with each part as it was before its search."""
    changes = {
        key: total(getattr(search.before, key) for search in starts)
        - total(getattr(search.after, key) for search in file.searches)
        for key, total in _TOTALS.items()
    }
    return dataclasses.replace(
        file.price, **{key: getattr(file.price, key) + n for key, n in changes.items()}
    )
