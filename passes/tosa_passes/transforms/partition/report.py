"""Where each op runs, as text and as JSON."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from tosa_passes.targets.report import TargetReport


class HostOp(NamedTuple):
    location: str
    op: str
    reason: str


class Group(NamedTuple):
    name: str
    ops: int
    transfer: int  # the bytes of its inputs and outputs
    target: TargetReport | None = None  # if it has been optimised


@dataclass(frozen=True)
class Placement:
    """The groups that a target runs, and the ops that are left to the host."""

    target: str
    groups: Sequence[Group]
    host: Sequence[HostOp]
    # For a .tflite file made from one: whose it is and why, and how many ops Vela leaves to the host.
    outcome: str = ""
    host_before: int | None = None
    is_velas_own: bool = False

    def lines(self) -> list[str]:
        lines = [*filter(None, [self.outcome]), f"groups on {self.target}: {len(self.groups)}"]
        for group in self.groups:
            lines.append(f"  {group.name}: {group.ops:,} ops, {group.transfer:,} bytes in and out")
            lines += [f"    {line}" for line in str(group.target).splitlines()] if group.target else []
        before = "" if self.host_before is None else f"{self.host_before} -> "
        lines.append(f"ops on the host: {before}{len(self.host)}")
        return lines + [f"  {op.location}: {op.op}: {op.reason}" for op in self.host]

    def as_json(self) -> dict[str, Any]:
        return {
            "target": self.target,
            "groups": [
                group._asdict() | {"target": group.target and group.target.as_json()} for group in self.groups
            ],
            "host": [op._asdict() for op in self.host],
            "outcome": self.outcome or None,
            "host_before": self.host_before,
            "is_velas_own": self.is_velas_own,
        }
