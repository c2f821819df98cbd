"""A back end that runs the ops in order, and holds each tensor from its op to its last reader."""

from tosa_ir import ops
from tosa_passes import Price, Target


def is_held(value):
    """Views take no memory, and nor do the sums that a RESCALE takes at once."""
    is_sums = value.dtype == "i32" and all(isinstance(user, ops.Rescale) for user in value.users)
    return not (is_sums or isinstance(value.producer, ops.Constant | ops.Reshape | ops.Slice))


def held_for(value):
    while not is_held(value) and value.producer.inputs:
        value = value.producer.inputs[0]
    return [value] * is_held(value)


class Memory(Target):
    name = "memory"
    unit = "elements"

    def price(self, module):
        nodes = self.ops_of(module)
        block = nodes[0].block
        born = dict.fromkeys(block.arguments, 0) | {node.output: turn for turn, node in enumerate(nodes)}
        last = {
            held: turn
            for turn, node in enumerate([*nodes, block.nodes()[-1]])
            for value in node.inputs
            for held in held_for(value)
        }
        alive = [
            {value: value.type.nbytes() for value in last if born[value] <= turn <= last[value]}
            for turn in range(len(nodes))
        ]
        peaks = {node: sum(each.values()) for node, each in zip(nodes, alive)}
        costs = {node: 20 + node.output.type.nbytes() * is_held(node.output) for node in nodes}
        fullest = max(alive, key=lambda each: sum(each.values()))
        return Price(sum(costs.values()), max(peaks.values()), 0, costs, peaks=peaks, alive=fullest)
