"""From a network and its plan to a function of integer ops."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from tosa_ir.bindings import MlirType, MlirValue, Operation, ir_of
from tosa_ir.builder import Builder, Tensor
from tosa_ir.ends import End, record_ends, recorded_ends
from tosa_ir.graph.functions import returns_of, set_function_type
from tosa_ir.ops import Node, Value
from tosa_ir.ops.emit import emit
from tosa_ir.types import make_type
from tosa_passes.transforms.quantize.grids import Grid
from tosa_passes.transforms.quantize.layers import Constant, Input, Kept, Layer, Network, Plan, Ranking


def emitted(network: Network, plan: Plan, float_io: bool) -> Operation:
    """A new function, in no module, with the attributes of the float one."""
    old = network.function
    (end,), arguments = returns_of(old), old.blocks[0].arguments
    sides = list(zip(network.inputs, arguments)), list(zip(network.results, end.inputs))
    before, after = (
        [plan.grids.get(layer) if value.is_float and not float_io else None for layer, value in side]
        for side in sides
    )
    ir, attributes = ir_of(old.op), [old.op.attributes[i] for i in range(len(old.op.attributes))]
    function = emit("func.func", [], [], None, old.location, False, regions=1)
    for named in attributes:
        function.attributes[named.name] = named.attr
    types = [_typed(value, grid.dtype) if grid else value.mlir.type for value, grid in zip(arguments, before)]
    block = ir.Block.create_at_start(function.regions[0], types, [value.mlir.location for value in arguments])
    last = emit("func.return", [], [], None, end.location, ir.InsertionPoint(block))

    to = Emitter(plan, last)
    for layer, argument, grid in zip(network.inputs, block.arguments, before):
        to.take(layer, argument, grid)
    for layer in network.layers:
        to.add(layer)
    with to.b.at(end.location):
        results = [
            to.stored(x).value if grid else to.native(x, y.dtype) for (x, y), grid in zip(sides[1], after)
        ]
    emit("func.return", [], results, None, end.location, ir.InsertionPoint(last))
    last.erase()
    set_function_type(function, types, [result.type for result in results])
    inputs, outputs = (
        [End(end.name, grid.scale, grid.zero_point) if grid else end for end, grid in zip(ends, grids)]
        for ends, grids in zip(recorded_ends(old.op), (before, after))
    )
    record_ends(function, inputs, outputs)
    return function


def _typed(like: Value, dtype: str) -> MlirType:
    context = like.mlir.context
    return make_type(like.shape, ir_of(context).Type.parse(dtype, context))


class Emitter:
    """Holds each layer as stored integers, or in the float function's own type, and converts on demand."""

    def __init__(self, plan: Plan, before: Operation) -> None:
        self.b, self.plan, self.grids = Builder(before=before), plan, plan.grids
        self._place = ir_of(before).InsertionPoint(before)
        self._stored: dict[tuple[Layer, Grid], Tensor] = {}
        self._native: dict[Layer, MlirValue] = {}
        self._clones: dict[Node, Operation] = {}

    def take(self, layer: Layer, argument: MlirValue, grid: Grid | None) -> None:
        if grid:
            self._stored[layer, grid] = self.b.wrap(argument, scale=grid.scale, zero_point=grid.zero_point)
        else:
            self._native[layer] = argument

    def add(self, layer: Layer) -> None:
        """Constants wait until something reads them."""
        if isinstance(layer, Input | Constant) or (isinstance(layer, Kept) and not layer.inputs):
            return
        with self.b.at(layer.node.location):
            if isinstance(layer, Ranking):
                self._native[layer] = layer.emit(self).value
            elif isinstance(layer, Kept):
                self._native[layer] = self._cloned(layer)
            else:
                grid = self.grids[layer]
                found, bounds = (
                    self.on_grid(layer.emit(self), grid),
                    tuple(grid.stored(layer.bounds).tolist()),
                )
                found = found if bounds == grid.limits else self.b.clamp(found, *bounds)
                self._stored[layer, grid] = (
                    found if found.shape == layer.shape else self.b.reshape(found, layer.shape)
                )

    def stored(self, layer: Layer, grid: Grid | None = None) -> Tensor:
        """The layer's integers, on its own grid or on this one."""
        b, own = self.b, self.grids.get(layer)
        grid = grid or self.grids[layer]
        if (layer, grid) not in self._stored:
            if isinstance(layer, Constant):
                found = b.constant(grid.stored(layer.data))
            elif own and (layer, own) in self._stored:
                found = self.on_grid(self._stored[layer, own], grid)
            elif layer.value.is_float:
                steps = b.cast(self.native(layer), "f32") * (1 / grid.scale)
                found = b.cast(steps + grid.zero_point if grid.zero_point else steps, grid.dtype)
            else:
                found = self.on_grid(b.with_scale(self.native(layer), 1.0), grid)
            self._stored[layer, grid] = b.with_scale(found, grid.scale, grid.zero_point)
        return self._stored[layer, grid]

    def native(self, layer: Layer, dtype: str | None = None) -> MlirValue:
        """The layer's numbers themselves, in its own type or in this one."""
        b, dtype = self.b, dtype or layer.value.dtype
        if layer not in self._native:
            if isinstance(layer, Kept):
                self._native[layer] = self._cloned(layer)
            elif isinstance(layer, Constant):
                self._native[layer] = b.constant(layer.data, dtype).value
            elif not dtype.startswith(("f", "bf")):
                return b.with_scale(
                    self.on_grid(self.stored(layer), Grid(1.0, 0, int(dtype[1:]))), None
                ).value
            else:
                grid, steps = self.grids[layer], b.cast(self.stored(layer), "f32")
                self._native[layer] = (
                    (steps - grid.zero_point if grid.zero_point else steps) * grid.scale
                ).value
        found = self._native[layer]
        return b.cast(found, dtype).value if layer.is_real else found

    def _cloned(self, layer: Kept) -> MlirValue:
        node = layer.node
        if node not in self._clones:
            operands = [self.native(source, value.dtype) for source, value in zip(layer.inputs, node.inputs)]
            self._clones[node] = self._like(node, operands, [value.mlir.type for value in node.outputs])
        return self._clones[node].results[node.outputs.index(layer.value)]

    def copy(self, node: Node, operands: Sequence[MlirValue], dtype: str) -> Tensor:
        """The same op on other operands, with a result of this type."""
        return self.b.wrap(self._like(node, operands, [_typed(node.output, dtype)]).result)

    def _like(self, node: Node, operands: Sequence[MlirValue], types: Sequence[MlirType]) -> Operation:
        attributes = [node.op.attributes[i] for i in range(len(node.op.attributes))]
        made: Operation = (
            ir_of(node.op)
            .Operation.create(
                node.name,
                types,
                operands,
                {x.name: x.attr for x in attributes},
                loc=node.location,
                ip=self._place,
            )
            .operation
        )
        return made

    def on_grid(self, x: Tensor, grid: Grid) -> Tensor:
        is_near = isinstance(x.scale, float) and abs(x.scale / grid.scale - 1) < 1e-6
        if is_near and (x.dtype, x.zero_point) == (grid.dtype, grid.zero_point):
            return self.b.with_scale(x, grid.scale, grid.zero_point)
        return self.b.rescale(x, grid.dtype, grid.scale, grid.zero_point)

    def widened(self, x: Tensor) -> Tensor:
        assert isinstance(x.scale, float)
        return x if x.dtype == "i16" else self.b.rescale(x, "i16", x.scale / 128)

    def plain(self, x: Tensor, divisor: int = 1) -> Tensor:
        """How many steps each number is from zero, in i32."""
        assert isinstance(x.scale, float)
        return self.b.with_scale(self.b.rescale(x, "i32", x.scale * divisor), None)

    def paired(self, layer: Layer, op: Callable[..., Tensor], a: Tensor, b: Tensor) -> Tensor:
        """An NPU fuses an add or a multiply only if its operands and its result have one type."""
        grid = self.grids[layer]
        if not a.dtype == b.dtype == grid.dtype:
            a, b, grid = self.widened(a), self.widened(b), grid.wide
        return op(a, b, scale=grid.scale, zero_point=grid.zero_point)
