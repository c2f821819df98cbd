"""A finished file with its figures: ours, from the parts, or Vela's own."""

from __future__ import annotations

import dataclasses
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from tosa_ir.errors import TosaError
from tosa_ir.tflite.encoding import encode
from tosa_ir.tflite.model import ETHOS_U, Model, Operator, Tensor
from tosa_ir.tflite.parsing import parse
from tosa_passes.targets.ethos_u.emulator import work_of
from tosa_passes.targets.ethos_u.vela import Vela
from tosa_passes.targets.report import Run, TargetReport
from tosa_passes.targets.target import Price
from tosa_passes.tflite.assembling import assemble
from tosa_passes.tflite.memory import aligned
from tosa_passes.tflite.parts import Divided
from tosa_passes.transforms.layout import LayoutReport
from tosa_passes.transforms.optimize import Optimize
from tosa_passes.transforms.partition.report import HostOp


@dataclass
class File:
    data: bytes
    model: Model  # as it is read back from `data`
    price: Price
    host: Sequence[HostOp]  # of the main subgraph
    layouts: Sequence[LayoutReport] = ()  # the search's report on each part
    earlier: Sequence[TargetReport] = ()  # if the parts had been searched before those, to fit them in SRAM
    run: Run | None = None

    @property
    def runs(self) -> list[Run]:
        """That of the whole file, and the search's of each part."""
        return [run for run in (self.run, *(search.run for search in self.searches)) if run]

    @property
    def searches(self) -> list[TargetReport]:
        return [report.target for report in self.layouts if report.target]

    @property
    def work(self) -> Mapping[str, int]:
        return sum(map(work_in, self.model.main.npu_operators), Counter())


def work_in(op: Operator) -> Counter[str]:
    """Counted in the commands, if the emulator knows them all."""
    try:
        return Counter(work_of(bytes(op.operands[0].data or b""))._asdict())
    except TosaError:
        return Counter()


def our_file(divided: Divided, vela: Vela, options: Optimize) -> File:
    """Optimises the parts in place."""
    programs, layouts = {}, []
    for number, part in enumerate(divided.parts):
        layouts.append(dataclasses.replace(options.run(part.module.operation), scope=f"part {number}"))
        programs[part] = vela.compile(part.module)
    arena = assemble(divided, programs)
    data = encode(divided.model)
    prices = [report.target.after for report in layouts if report.target]
    if any(price.dram for price in prices):  # The arena is then in DRAM, and the SRAM is a cache.
        sram, dram = max(price.sram for price in prices), arena
    else:
        sram, dram = arena + divided.state_bytes, 0
    price = dataclasses.replace(
        prices[0], cost=sum(price.cost for price in prices), sram=sram, dram=dram, size=len(data)
    )
    host = [HostOp(op.location, op.name, reason) for op, reason in divided.on_cpu]
    return File(data, parse(data, divided.model.name), price, host, layouts)


def velas_file(data: bytes, divided: Divided, vela: Vela) -> File:
    """`divided` has our reasons for the operators that it leaves to the CPU."""
    compiled, price = vela.compile_tflite(data)
    model = parse(compiled, f"Vela's result for {divided.model.name}")

    def mark(name: str, tensors: Sequence[Tensor]) -> tuple[str, ...]:
        return name, *(tensor.name for tensor in tensors)

    known = {mark(op.name, op.outputs): HostOp(op.location, op.name, reason) for op, reason in divided.on_cpu}
    host = [
        known.get(mark(op.name, op.outputs)) or HostOp(op.location, op.name, "Vela leaves it to the CPU")
        for op in model.main.operators
        if op.name != ETHOS_U
    ]
    if fast := {op.operands[3] for op in model.main.npu_operators if op.operands[3] is not op.operands[2]}:
        ends = [x.offset + x.nbytes for x in model.main.tensors() if x.offset is not None and x not in fast]
        price = dataclasses.replace(price, dram=aligned(max(ends)))
    return File(compiled, model, dataclasses.replace(price, size=len(compiled)), host)
