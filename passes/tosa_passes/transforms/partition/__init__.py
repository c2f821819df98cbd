"""--tosa-partition: each group of ops that a target runs becomes a function. See docs/partition.md.

cure -> division (by phases) -> outlining -> optimise and write each group -> report
"""

from __future__ import annotations

import contextlib
import dataclasses
import itertools
import os
import urllib.parse
from dataclasses import dataclass, field

from tosa_ir import ops
from tosa_ir.bindings import Module, Operation, ir_of
from tosa_ir.errors import TosaError, position_of
from tosa_ir.graph import Graph, Node, editing
from tosa_ir.graph.functions import name_of
from tosa_ir.writing import save
from tosa_passes.targets.curing import cure_in_place
from tosa_passes.targets.target import Target
from tosa_passes.transforms.layout import Chooser, LayoutReport
from tosa_passes.transforms.optimize import Optimize
from tosa_passes.transforms.partition.division import Division
from tosa_passes.transforms.partition.outlining import Outline
from tosa_passes.transforms.partition.probing import Probed
from tosa_passes.transforms.partition.report import Group, HostOp, Placement

__all__ = ["Partition"]

# On a group's function: the name of the target that runs it.
_TARGET_ATTRIBUTE = "tosa_opt.target"


@dataclass(frozen=True)
class Partition(Optimize):
    """Move each largest group of ops that a target runs into a function of its own."""

    name = "tosa-partition"

    transfer_cost: float = field(
        default=1.0, metadata={"help": "the work that moving one element takes; with 0, every group moves"}
    )
    optimize: bool = field(default=False, metadata={"help": "optimise each group for the target"})
    output_dir: str = field(default="", metadata={"help": "write each group there, as FUNCTION.tosa"})

    def __post_init__(self) -> None:
        if not self.target:
            raise TosaError(f"'{self.name}' needs the option 'target'")
        if self.io == "free":
            raise TosaError(f"'{self.name}' cannot take io=free, as its groups have a caller")
        if not self.transfer_cost >= 0:
            raise TosaError(f"option 'transfer-cost' of '{self.name}' cannot be {self.transfer_cost}")
        super().__post_init__()

    def run(self, op: Operation) -> LayoutReport:
        if op.name != "builtin.module":
            raise TosaError(f"the pass adds functions to a module, so cannot run on '{op.name}'", op.location)
        counter = Chooser(self)
        counter.count_before(Graph(op))
        with contextlib.closing(self.found_target()) as target, editing(op) as graph:
            asked = Probed(target) if type(target).lacks is Target.lacks else target
            lacked = cure_in_place(graph, asked, self.curing_rules(), self.exact)
        groups, host, files = list[Group](), list[HostOp](), dict[str, Module]()
        for function in list(graph.functions()):
            if _TARGET_ATTRIBUTE in function.op.attributes:
                continue
            if not isinstance(function, ops.Function) or len(function.blocks) > 1:
                host.append(_host_op(function, "only a func.func of one block is divided"))
                continue
            division = Division(function, lacked, self.transfer_cost)
            host += [
                _host_op(node, division.host[node])
                for node in function.blocks[0].nodes()
                if node in division.host
            ]
            groups += self._divide(function, division, target.name, files)
        self._write(files)
        return dataclasses.replace(counter.report(Graph(op)), placement=Placement(target.name, groups, host))

    def _divide(
        self, function: Node, division: Division, target: str, files: dict[str, Module]
    ) -> list[Group]:
        """Afterwards the function's mirror is out of date."""
        assert function.blocks[0].last and function.op.parent
        ir, end, groups = ir_of(function.op), function.blocks[0].last.op, []
        symbols = ir.SymbolTable(function.op.parent)
        numbered = (f"{name_of(function)}_group{number}" for number in itertools.count())
        names = (name for name in numbered if name not in symbols and name not in files)
        # All are copied and optimised first, so that a refusal leaves the function whole.
        outlines = [step for step in division.steps if isinstance(step, Outline)]
        for name, outline in zip(names, outlines):
            files[name] = outline.module()
            report = self._as_optimize().run(files[name].operation).target if self.optimize else None
            count = sum(node not in division.fixed for node in outline.nodes)
            groups.append(Group(name, count, outline.transfer, report))
        current = {value: value.mlir for outline in outlines for value in outline.inputs}
        callees = iter(groups)
        for step in [*division.fixed, *division.steps]:
            if isinstance(step, Node):
                step.op.move_before(end)
                continue
            name = next(callees).name
            callee = files[name].body.operations[0].operation.clone(ip=ir.InsertionPoint(function.op))
            for key, text in ("sym_name", name), ("sym_visibility", "private"), (_TARGET_ATTRIBUTE, target):
                callee.attributes[key] = ir.StringAttr.get(text)
            types, operands = [value.mlir.type for value in step.outputs], [current[x] for x in step.inputs]
            called = {"callee": ir.FlatSymbolRefAttr.get(name)}
            call = ir.Operation.create(
                "func.call", types, operands, called, loc=callee.location, ip=ir.InsertionPoint(end)
            )
            for value, result in zip(step.outputs, call.results):
                value.mlir.replace_all_uses_with(result)
                current[value] = result
        moved = [node for outline in outlines for node in outline.nodes if node not in division.fixed]
        for node in reversed([*division.fixed, *moved]):
            if all(next(iter(value.mlir.uses), None) is None for value in node.outputs):
                node.op.erase()
        return groups

    def _as_optimize(self) -> Optimize:
        return Optimize(**{each.name: getattr(self, each.name) for each in Optimize.options().values()})

    def _write(self, files: dict[str, Module]) -> None:
        if not self.output_dir:
            return
        try:
            os.makedirs(self.output_dir, exist_ok=True)
        except OSError as error:
            raise TosaError(f"cannot make the folder: {error.strerror}", self.output_dir) from None
        for name, module in files.items():
            # A function's name may hold any character.
            save(module, os.path.join(self.output_dir, f"{urllib.parse.quote(name, safe='')}.tosa"))


def _host_op(node: Node, reason: str) -> HostOp:
    return HostOp(str(position_of(node.location) or "unknown"), node.name, reason)
