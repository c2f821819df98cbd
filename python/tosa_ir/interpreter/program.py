"""Whole functions: the order of ops, control flow, calls, variables, and when a value is freed."""

from __future__ import annotations

from collections.abc import Generator, Iterable, Sequence
from typing import NamedTuple, TypeAlias

import numpy as np

from tosa_ir import ops
from tosa_ir.bindings import Module
from tosa_ir.constants import read_attribute
from tosa_ir.diagnostics import warn
from tosa_ir.errors import TosaError
from tosa_ir.graph import Block, Graph, Node, Value
from tosa_ir.graph.functions import name_of
from tosa_ir.interpreter.arguments import checked_inputs, fits
from tosa_ir.interpreter.custom import Reference, bind
from tosa_ir.interpreter.dispatch import evaluate_node
from tosa_ir.interpreter.op import AnyOp, CannotRunError, Op
from tosa_ir.interpreter.probe import Probe
from tosa_ir.interpreter.undefined import grouped
from tosa_ir.types import Array, parse_element

# Calls and regions in progress at once. Only a function that calls itself without end gets near it.
MAX_DEPTH = 10_000
_TERMINATORS = frozenset({"func.return", "tosa.yield", "tensor.yield"})

Values: TypeAlias = dict[Value, Array]


class _Entry(NamedTuple):
    """An op's request to run a block. Ops yield these, so that nesting takes none of Python's stack."""

    op: AnyOp
    block: Block
    arguments: Sequence[Array]
    values: Values


_Running: TypeAlias = Generator[_Entry, list[Array], list[Array]]


def evaluate(
    module: Module, inputs: Sequence[Array], function: str = "main", *, meanings: Iterable[Reference] = ()
) -> list[Array]:
    """The results of a function of a module. Without a `main`, the default is the module's only function."""
    interpreter = Interpreter(module, meanings=meanings)
    return interpreter.run(interpreter.function(function), inputs)


class Interpreter:
    """A module, read once to run many times. The module must not change meanwhile.

    `max_entries` bounds how often one run may enter a region or a function, and so ends endless loops.
    While `wraps_indices` is set, a gather takes its indices modulo their range instead of failing.
    `meanings` say what custom ops compute.
    """

    def __init__(
        self, module: Module, *, max_entries: int | None = None, meanings: Iterable[Reference] = ()
    ) -> None:
        self._module = module  # The bindings free a module even while its ops are referred to.
        self.graph = Graph(module.operation)
        self.wraps_indices = False
        self.reached: set[Node] = set()  # the ops that the last run completed
        self._written: dict[Node, Array] = {}
        self._probe = Probe()
        self._warned: set[Node] = set()
        self._max_entries = max_entries
        nodes = self.graph.nodes()
        bind(nodes, meanings)
        self._declarations: list[Node] = [node for node in nodes if isinstance(node, ops.Variable)]
        self._schedules: dict[Block, list[tuple[Node, list[Value]]]] = {}
        self._symbols: dict[Block, dict[str, Node]] = {}
        self._constants: dict[Node, Array] = {}

    def function(self, name: str = "main") -> Node:
        functions = list(self.graph.functions())
        for function in functions:
            if name_of(function) == name or (name == "main" and len(functions) == 1):
                return function
        known = f"; there is {', '.join(repr(name_of(found)) for found in functions)}" if functions else ""
        raise TosaError(f"there is no function '{name}' with a body{known}", self.graph.root.op.location)

    def run(self, function: Node, inputs: Sequence[Array], probe: Probe | None = None) -> list[Array]:
        """The results, as arrays of their own. Variables start from their initial values.

        Without a probe, ops that do something undefined are warned of once, however often they run.
        """
        self._probe = probe or Probe()
        starts = {node: self._probe.initial_value(node) for node in self._declarations}
        self._written = {node: array for node, array in starts.items() if array is not None}
        self.reached = set()
        try:
            return self._run(function, inputs)
        finally:
            if probe is None:
                self.warn_of(self._probe.undefined)
            self._probe = Probe()

    def warn_of(self, undefined: dict[Node, str]) -> None:
        fresh = {node: message for node, message in undefined.items() if node not in self._warned}
        self._warned.update(fresh)
        for node, message in grouped(fresh).items():
            warn(message, node.location)

    def _run(self, function: Node, inputs: Sequence[Array]) -> list[Array]:
        op = Op(function)
        stack = [self._run_block(_Entry(op, function.blocks[0], checked_inputs(function, inputs), {}))]
        entries, returned = 0, None
        while stack:
            try:
                entry = next(stack[-1]) if returned is None else stack[-1].send(returned)
            except StopIteration as finished:
                stack.pop()
                returned = finished.value
                continue
            entries, returned = entries + 1, None
            if len(stack) >= MAX_DEPTH:
                raise entry.op.cannot_run(f"calls and regions are nested more than {MAX_DEPTH} deep")
            if self._max_entries is not None and entries > self._max_entries:
                raise entry.op.cannot_run(f"it has not ended after {self._max_entries} steps")
            stack.append(self._run_block(entry))
        assert returned is not None
        for array in returned:
            op.reserve(array.shape, array.itemsize)
        return [np.array(array, order="C") for array in returned]

    def variables(self) -> dict[Node, Array | None]:
        """What each `tosa.variable` holds after the last run, if anything."""
        return {node: self._variable(node) for node in self._declarations}

    def _variable(self, declaration: Node) -> Array | None:
        attributes = declaration.op.attributes
        if declaration in self._written or "initial_value" not in attributes:
            return self._written.get(declaration)
        return read_attribute(
            attributes["initial_value"], parse_element(ops.Variable.type.read(declaration.op))
        )

    def _run_block(self, entry: _Entry) -> _Running:
        values = entry.values
        _bind(entry.op, entry.block.arguments, entry.arguments, values)
        for node, dying in self._schedule(entry.block):
            if (results := self._probe.instead_of(node)) is not None:
                values.update(zip(node.outputs, results))
            else:
                op, operands = Op(node), self._operands(node, values)
                if node.name in _TERMINATORS:
                    self.reached.add(node)
                    return operands
                if node.blocks or isinstance(node, ops.Call):
                    results = yield from self._run_regions(op, operands, values)
                else:
                    results = self._run_op(op, operands)
                _bind(op, node.outputs, results, values)
                self.reached.add(node)
                del operands
            del results
            for value in dying:
                values.pop(value, None)
        raise entry.op.cannot_run("a block of it has no terminator")

    @staticmethod
    def _operands(node: Node, values: Values) -> list[Array]:
        try:
            return [values[value] for value in node.inputs]
        except KeyError:
            raise CannotRunError(f"'{node.name}' reads a value from outside", node.location) from None

    def _schedule(self, block: Block) -> list[tuple[Node, list[Value]]]:
        """Each op of a block, with the block's values that nothing after it reads."""
        if block not in self._schedules:
            nodes = block.nodes()
            places = {node: place for place, node in enumerate(nodes)}
            dying: list[list[Value]] = [[] for _ in nodes]
            for value in [*block.arguments, *(value for node in nodes for value in node.outputs)]:
                last = places[value.producer] if value.producer else 0
                for user, _ in value.uses:
                    while user.block is not block and user.block.parent:
                        user = user.block.parent
                    last = max(last, places.get(user, 0))
                dying[last].append(value)
            self._schedules[block] = list(zip(nodes, dying))
        return self._schedules[block]

    def _run_op(self, op: AnyOp, operands: list[Array]) -> list[Array]:
        node = op.node
        if isinstance(node, ops.Constant):
            if node not in self._constants:
                self._constants[node] = evaluate_node(node, ())[0]
            return [self._probe.constant(node, self._constants[node])]
        if isinstance(node, ops.Elementwise):
            op.require_rank(operands[0].ndim, *operands[1 : node.data_count])
        elif (
            isinstance(node, ops.Gather) and self.wraps_indices and operands[0].ndim == 3 and operands[0].size
        ):
            operands = [operands[0], operands[1].astype(np.int64) % operands[0].shape[1]]
        elif isinstance(node, ops.Variable):
            return []
        elif isinstance(node, ops.VariableRead):
            return [self._read_variable(Op(node))]
        elif isinstance(node, ops.VariableWrite):
            variable = self.symbol(node)
            declared = [size if size >= 0 else None for size in ops.Variable.var_shape.read(variable.op)]
            op.require(
                fits(operands[0].shape, tuple(declared)),
                f"writes shape {list(operands[0].shape)} to a variable of shape {declared}",
            )
            self._written[variable] = operands[0]
            return []
        return self._probe.evaluate(node, operands)

    def _read_variable(self, op: Op[ops.VariableRead]) -> Array:
        variable = self.symbol(op.node)
        value = self._variable(variable)
        if value is not None:
            return value
        if "initial_value" in variable.op.attributes:
            raise op.cannot_run(f"the initial value of '{name_of(variable)}' has no data")
        raise op.error(f"reads '{name_of(variable)}' before it is written")

    def _run_regions(self, op: AnyOp, operands: list[Array], values: Values) -> _Running:
        node = op.node
        if isinstance(node, ops.Call):
            callee = self.symbol(node)
            if not callee.blocks:
                return self._probe.evaluate(node, operands)
            return (yield _Entry(op, callee.blocks[0], operands, {}))
        if isinstance(node, ops.CondIf):
            op.require(len(node.blocks) == 2, "needs two regions of one block each")
            branch = node.blocks[0 if op.scalar(operands[0], "condition") else 1]
            return (yield _Entry(op, branch, operands[1:] if branch.arguments else [], values))
        if isinstance(node, ops.WhileLoop):
            op.require(len(node.blocks) == 2, "needs two regions of one block each")
            while op.scalar((yield _Entry(op, node.blocks[0], operands, values))[0], "condition"):
                operands = yield _Entry(op, node.blocks[1], operands, values)
            return operands
        if node.name == "tensor.pad":
            indices = node.blocks[0].arguments
            if any(index.uses for index in indices):
                raise op.cannot_run("its padding depends on the position")
            filler = yield _Entry(op, node.blocks[0], [np.zeros((), np.int64)] * len(indices), values)
            return self._probe.evaluate(node, [*operands, *filler])
        raise op.cannot_run("the interpreter has no kernel for it")

    def symbol(self, user: ops.Call | ops.VariableRead | ops.VariableWrite) -> Node:
        """The function or variable that an op names, from the innermost scope that has it."""
        name = user.callee if isinstance(user, ops.Call) else user.variable
        inner: Node = user
        while inner.block.parent:
            if found := self._symbols_of(inner.block).get(name):
                return found
            inner = inner.block.parent
        if "sym_name" in inner.op.attributes and name_of(inner) == name:
            return inner
        raise Op(user).cannot_run(f"'{name}' is not declared in what is being run")

    def _symbols_of(self, block: Block) -> dict[str, Node]:
        if block not in self._symbols:
            declarations = [node for node in block.nodes() if isinstance(node, ops.Function | ops.Variable)]
            self._symbols[block] = {name_of(node): node for node in declarations}
        return self._symbols[block]


def _bind(op: AnyOp, declared: Sequence[Value], arrays: Sequence[Array], values: Values) -> None:
    if len(declared) != len(arrays):
        raise op.error(f"gives {len(arrays)} values where {len(declared)} are declared")
    for value, array in zip(declared, arrays):
        if not fits(array.shape, value.maybe_shape):
            complaint = f"gives shape {list(array.shape)} to a value of type {value.mlir.type}"
            raise op.size_error(complaint, [array.shape, value.shape])
        values[value] = array
