"""What a layout pass found and left, and that as text, JSON, a page or a Graphviz graph."""

from __future__ import annotations

import dataclasses
import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple

if TYPE_CHECKING:
    from tosa_passes.targets.report import TargetReport
    from tosa_passes.transforms.partition.report import Placement
    from tosa_passes.transforms.quantize.report import QuantizationReport

JSON_VERSION = 1


class Cause(NamedTuple):
    """An op, argument or result that needs a tensor in one order."""

    op: str
    location: str


class Transpose(NamedTuple):
    function: str
    location: str
    type: str
    perms: tuple[int, ...]
    bytes: int
    made_by: Cause
    needed_by: Cause


class Permuted(NamedTuple):
    """An argument or result that is now the original one, transposed by `perms`."""

    function: str
    side: str
    number: int
    perms: tuple[int, ...]


@dataclass(frozen=True)
class LayoutReport:
    """What a layout pass found and left. The counts are of transposes that run: none of a constant."""

    transposes_before: int
    bytes_before: int
    transposes: tuple[Transpose, ...]
    proved: bool
    notes: tuple[str, ...] = ()
    scope: str = ""  # the function, if the pass ran on that alone
    ops_before: int = 0
    ops_after: int = 0
    written_before: int = 0
    written_after: int = 0
    permutations: tuple[Permuted, ...] = ()
    savings: tuple[tuple[str, int], ...] = ()  # the bytes that each further option would save
    target: TargetReport | None = None
    placement: Placement | None = None
    quantization: QuantizationReport | None = None

    @property
    def transposes_after(self) -> int:
        return len(self.transposes)

    @property
    def bytes_after(self) -> int:
        return sum(transpose.bytes for transpose in self.transposes)

    def format_for(self, path: str) -> str:
        """The report in the format of a file whose name ends in .json, .html or .dot, or else as text."""
        formats = {"json": _json, "html": _page, "htm": _page, "dot": _dot}
        _, dot, ending = path.lower().rpartition(".")
        return formats.get(dot and ending, _text)(self)

    def __str__(self) -> str:
        return self.format_for("")


def combined(reports: Sequence[LayoutReport]) -> LayoutReport:
    """One report for a pipeline, whose layout passes may have run on each function, or more than once."""
    alike = [report for report in reports if bool(report.scope) == bool(reports[-1].scope)]
    first = {report.scope: report for report in reversed(alike)}.values()
    last = {report.scope: report for report in alike}.values()
    before = ("transposes_before", "bytes_before", "ops_before", "written_before")
    totals: dict[str, Any] = {name: sum(getattr(report, name) for report in first) for name in before}
    totals |= {name: sum(getattr(report, name) for report in last) for name in ("ops_after", "written_after")}
    for name in "transposes", "notes", "permutations":
        totals[name] = tuple(entry for report in last for entry in getattr(report, name))
    for name in "target", "placement":
        totals[name] = next(filter(None, (getattr(report, name) for report in reversed(reports))), None)
    return dataclasses.replace(reports[-1], proved=all(report.proved for report in last), scope="", **totals)


def _summary(report: LayoutReport) -> list[str]:
    return [
        f"transposes: {report.transposes_before} -> {report.transposes_after}",
        f"bytes moved: {report.bytes_before:,} -> {report.bytes_after:,}"
        f" ({'proved least' if report.proved else 'not proved least'})",
    ]


def _text(report: LayoutReport) -> str:
    lines = str(report.target).splitlines() if report.target else []
    lines += report.placement.lines() if report.placement else []
    permuted = [
        f"{changed.side} {changed.number} of @{changed.function} is now transposed by {list(changed.perms)}"
        for changed in report.permutations
    ]
    if lines:  # A target has decided by its own cost, so the bytes moved would only mislead.
        lines += permuted
    else:
        lines = [*_summary(report), *_transposes_left(report)]
        lines.append(f"ops: {report.ops_before:,} -> {report.ops_after:,}")
        lines += [f"bytes written: {report.written_before:,} -> {report.written_after:,}", *permuted]
        lines += [f"note: {option} would move {saved:,} bytes fewer" for option, saved in report.savings]
        lines += [f"note: {note}" for note in report.notes]
    lines += report.quantization.lines() if report.quantization else []
    # Names come from the model, and must not reach a terminal as control codes.
    return "\n".join("".join(c if c.isprintable() else repr(c)[1:-1] for c in line) for line in lines)


def _transposes_left(report: LayoutReport) -> Iterator[str]:
    # Each layer of a model leaves the same transposes, so those are given once.
    alike: dict[object, list[Transpose]] = {}
    for left in report.transposes:
        key = left.function, left.type, left.perms, left.bytes, left.made_by.op, left.needed_by.op
        alike.setdefault(key, []).append(left)
    for left, *others in sorted(alike.values(), key=lambda group: -group[0].bytes * len(group)):
        what = f"transpose {list(left.perms)} to {left.type} in @{left.function}"
        yield f"{left.location}: {left.bytes:,} bytes: {what}" + f", and {len(others)} more like it" * bool(
            others
        )
        yield f"  one order comes from {left.made_by.op} at {left.made_by.location}"
        yield f"  the other is needed by {left.needed_by.op} at {left.needed_by.location}"


def _page(report: LayoutReport) -> str:
    from tosa_passes.transforms.layout.page import page

    return page(_text(report), report.target)


def _json(report: LayoutReport) -> str:
    totals = ["transposes_before", "transposes_after", "bytes_before", "bytes_after", "proved"]
    totals += ["ops_before", "ops_after", "written_before", "written_after"]
    transposes = [
        left._asdict() | {"made_by": left.made_by._asdict(), "needed_by": left.needed_by._asdict()}
        for left in report.transposes
    ]
    fields = {name: getattr(report, name) for name in totals}
    fields |= {
        "transposes": transposes,
        "notes": report.notes,
        "permutations": [changed._asdict() for changed in report.permutations],
        "savings": dict(report.savings),
    }
    if report.target:
        fields["target"] = report.target.as_json()
    if report.placement:
        fields["placement"] = report.placement.as_json()
    if report.quantization:
        fields["quantization"] = report.quantization.as_json()
    return json.dumps({"version": JSON_VERSION, **fields}, indent=2)


def _dot(report: LayoutReport) -> str:
    lines = ["digraph layout {", f"  label={_label(*_summary(report))};", "  node [shape=box];"]
    causes: dict[tuple[str, Cause], str] = {}
    for number, left in enumerate(report.transposes):
        label = _label(f"transpose {list(left.perms)}", left.type, f"{left.bytes:,} bytes", left.location)
        lines.append(f"  t{number} [label={label}, style=filled, fillcolor=salmon];")
        source, sink = (
            causes.setdefault((left.function, cause), f"op{len(causes)}")
            for cause in (left.made_by, left.needed_by)
        )
        lines.append(f"  {source} -> t{number} -> {sink};")
    lines += [f"  {name} [label={_label(*cause)}];" for (_, cause), name in causes.items()]
    return "\n".join([*lines, "}"])


def _label(*lines: str) -> str:
    escapes = {"\\": "\\\\", '"': '\\"', "&": "&amp;"}
    escaped = ["".join(escapes.get(c, c if c.isprintable() else " ") for c in line) for line in lines]
    return '"' + "\\n".join(escaped) + '"'
