"""Files for the board, with the real Vela and the emulator."""

import itertools
import json
import random
import subprocess
import sys

import numpy as np
import pytest

import tosa_ir
from tflite_models import Net, on_micro, streaming
from tosa_ir import Builder, TosaError
from tosa_ir.bindings import new_context
from tosa_ir.tflite.encoding import encode
from tosa_ir.tflite.model import Operator, Subgraph, Tensor
from tosa_ir.tflite.parsing import parse
from tosa_passes import Optimize, Price
from tosa_passes.tflite import assembling, memory, placing
from tosa_passes.tflite.compiling import compile_tflite
from tosa_passes.tflite.contest import Contest
from tosa_passes.tflite.runtime import run_tflite

U55 = "target=ethos-u55-128 trials=2"


def names_in(data):
    return [op.name for op in parse(data, "").main.operators]


def ends_of(data):
    main = parse(data, "").main
    return [
        [(x.name, x.type, x.shape, x.scales, x.zero_points) for x in side]
        for side in (main.inputs, main.outputs)
    ]


def assert_same(n, made, count=2):
    calls = [n.inputs() for _ in range(count)]
    for found, wanted in zip(run_tflite(made.data, calls), on_micro(n.file(), calls, len(n.graph.outputs))):
        assert all(map(np.array_equal, found, wanted))
    assert ends_of(made.data) == ends_of(n.file())


@pytest.mark.parametrize(
    ("initial", "expected"),
    [
        (-7, ["RESHAPE", "ethos-u", "RESHAPE"]),
        (np.arange(8), ["CALL_ONCE", "VAR_HANDLE", "READ_VARIABLE", "ethos-u", "ASSIGN_VARIABLE"]),
    ],
)
def test_state_is_packed_and_lasts(initial, expected):
    n = streaming(initial)
    y, last = n.graph.outputs[0], n.like(n.graph.outputs[0], (1, 1, 1, 3))
    handle = n.variable("other", last, -7)
    old = n.op("READ_VARIABLE", [handle], n.like(last))
    new = n.op("SLICE", [y, n.ints([0] * 4), n.ints(last.shape)], last)
    n.op("ASSIGN_VARIABLE", [handle, new])
    n.graph.outputs = [y, n.op("ADD", [old, new], n.like(last))]
    made = compile_tflite(n.file(), U55)
    assert names_in(made.data) == expected and made.report.placement.host_before > 6
    assert_same(n, made, 6)

    # TFLite Micro keeps the state in that form too: an ADD of the state to itself takes the NPU's place.
    model = parse(made.data, "")
    (npu,) = [op for op in model.main.operators if op.name == "ethos-u"]
    before, after = npu.inputs[-1], npu.outputs[-1]
    step = n.filled(n.like(before, [1]), [before.zero_point + 1])
    npu.name, npu.custom_options, npu.inputs, npu.outputs = "ADD", None, [before, step], [after]
    model.main.outputs, model.signatures = [after], []
    assert before.offset is not None and after.offset is not None
    calls = [n.inputs()] * 3
    found = on_micro(encode(model), calls)
    assert np.array_equal(found, run_tflite(encode(model), calls)) and np.all(found[2][0] == found[0][0] + 2)


def around_the_cpu():
    """A skip connection passes an op that no NPU has. Vela leaves the mean to the CPU too."""
    n = Net(3)
    x = n.op("QUANTIZE", [n.input("FLOAT32", (1, 4, 4, 8))], n.tensor("INT8", (1, 4, 4, 8)))
    y = n.conv(x, 8)
    z = n.op(
        "SIN",
        [n.op("DEQUANTIZE", [n.conv(y, 8)], n.tensor("FLOAT32", y.shape))],
        n.tensor("FLOAT32", y.shape),
    )
    z = n.op(
        "ADD", [y, n.op("QUANTIZE", [z], n.tensor("INT8", y.shape, gain=0.3))], n.tensor("INT8", y.shape)
    )
    means = [n.op("MEAN", [z, n.ints([3])], n.tensor("INT8", (1, 4, 4), gain=0.2)) for _ in range(2)]
    n.softmax(n.op("SUB", means, n.tensor("INT8", (1, 4, 4))))
    return n


def test_parts_around_the_cpu():
    n = around_the_cpu()
    made = compile_tflite(n.file(), U55)
    assert names_in(made.data) == [
        "QUANTIZE",
        "ethos-u",
        "DEQUANTIZE",
        "SIN",
        "QUANTIZE",
        "RESHAPE",
        "ethos-u",
    ]
    assert_same(n, made)
    report = json.loads(made.report.format_for("a.json"))
    assert (report["placement"]["host_before"], report["placement"]["is_velas_own"]) == (6, False)
    assert report["placement"]["host"][2]["location"] == "<bytes>: operator 4"
    assert "no floats" in report["placement"]["host"][2]["reason"]
    for op in parse(made.data, "").main.operators[1::5]:
        assert all(made.data.index(bytes(tensor.data)) % 16 == 0 for tensor in op.inputs[:2])


def test_a_gather_at_computed_indices_stays_on_the_cpu():
    n, options = Net(), Optimize(target="ethos-u55-128")
    x = n.input("INT8", (64, 4))
    n.op("GATHER", [x, n.op("ARG_MAX", [x, n.ints([1])], n.tensor("INT32", [64]))], n.like(x))
    divided = placing.divided(
        parse(n.file(), "m"), new_context(), options.found_target(), options.curing_rules()
    )
    assert len(divided.parts) == 1 and [step.op.name for step in divided.on_cpu] == ["GATHER"]


def test_a_cache_is_apart_from_the_arena():
    n = around_the_cpu()
    made = compile_tflite(n.file(), "target=ethos-u65-256 trials=1")
    before, after = made.report.target.before, made.report.target.after
    assert not made.report.placement.is_velas_own and min(before.dram, after.dram) >= 4 * 4 * 8 * 4
    assert all(op.inputs[2] is not op.inputs[3] for op in parse(made.data, "").main.npu_operators)
    assert_same(n, made)


def test_a_file_that_fails_its_run_is_not_written(monkeypatch):
    places = assembling._places
    monkeypatch.setattr(
        assembling, "_places", lambda *given: {x: at + 16 for x, at in places(*given).items()}
    )
    n = streaming()
    made = compile_tflite(n.file(), U55)
    assert made.report.placement.is_velas_own
    assert "ours is in doubt" in made.report.placement.outcome
    with pytest.raises(TosaError, match="no file is written"):
        compile_tflite(tosa_ir.load(n.file()), U55)


def tool(*words, run=False):
    return subprocess.run(
        [sys.executable, "-m", "tosa_opt" + ".run" * run, *map(str, words)], capture_output=True, text=True
    )


def test_the_commands_give_velas_own_file_if_ours_is_no_better(tmp_path):
    n, (source, result, arrays) = Net(), (tmp_path / name for name in ("m.tflite", "m_vela.tflite", "a.npz"))
    n.conv(n.input("INT8", (1, 4, 4, 16)), 16, kernel=1)
    source.write_bytes(n.file())
    done = tool(source, f"--tosa-optimize={U55}", "--check-numerics=strict", "--layout-report", "-o", result)
    assert (
        done.returncode == 0 and "the output is Vela's own" in done.stderr and "'main' passed" in done.stderr
    )
    assert result.read_bytes() == Optimize(target="ethos-u55-128").found_target().compile_tflite(n.file())[0]
    assert tool(result, "--random", "-o", arrays, run=True).returncode == 0
    assert "output0 matches" in tool(source, "--inputs", arrays, "--expect", arrays, run=True).stdout
    for words, message in [
        ((result, f"--tosa-optimize={U55}"), "already compiled"),
        ((source,), "needs a target"),
    ]:
        done = tool(*words, "-o", tmp_path / "again.tflite")
        assert done.returncode == 1 and message in done.stderr and not (tmp_path / "again.tflite").exists()


def test_a_wrong_result_of_velas_own_is_no_baseline():
    """Vela reads this variable before the op that gives it its first value."""
    n, heard = streaming(), []
    with tosa_ir.listening(heard.append):
        made = compile_tflite(n.file(), U55)
    assert "ours, as Vela's own is wrong" in made.report.placement.outcome == heard[0].message
    assert_same(n, made, 5)


def with_float_ends(first=lambda b, x: x, last=lambda b, y: y):
    b = Builder()
    x = b.cast(first(b, b.input((1, 4, 4, 2), name="image")) * (1 / 0.03) + -5, "i8")
    y = b.max_pool2d(x, 2)
    return b.finish(last(b, (b.cast(y, "f32") - 9) * 0.25), b.with_scale(y, 0.5, 3), names=["real", "stored"])


def test_a_module_gets_its_float_ends_on_the_cpu():
    made = compile_tflite(with_float_ends(), U55)
    first, _, last = parse(made.data, "").main.operators
    assert (first.name, first.outputs[0].scales, first.outputs[0].zero_point) == (
        "QUANTIZE",
        (pytest.approx(0.03),),
        -5,
    )
    assert (last.name, last.inputs[0].scales, last.inputs[0].zero_point) == ("DEQUANTIZE", (0.25,), 9)
    assert ends_of(made.data) == [
        [("image", "FLOAT32", (1, 4, 4, 2), (), ())],
        [("real", "FLOAT32", (1, 2, 2, 2), (), ()), ("stored", "INT8", (1, 2, 2, 2), (0.5,), (3,))],
    ]
    assert str(made.report.target.run).startswith("the commands were run 2 times")


@pytest.mark.parametrize("end", ["first", "last"])
@pytest.mark.parametrize(
    "more", [lambda b, x: b.tanh(x), lambda b, x: b.transpose(x, (0, 2, 1, 3)), lambda b, x: x + 0.01]
)
def test_any_other_float_op_of_a_module_is_an_error(end, more):
    with pytest.raises(TosaError, match=r"test_tflite_board\.py:\d+:1: error: 'tosa\.\w+' is left over"):
        compile_tflite(with_float_ends(**{end: more}), U55)


@pytest.mark.parametrize(
    ("options", "cost", "sram", "on_cpu", "wins"),
    [
        ("", 99, 1000, 2, True),
        ("", 100, 900, 2, False),
        ("", 50, 1001, 2, False),
        ("", 50, 500, 3, False),
        ("", 200, 2000, 1, True),
        ("", 50, 40_000, 1, False),
        ("max-sram=1500", 50, 1500, 2, True),
        ("max-sram=1500", 50, 2000, 1, False),
        ("optimise=size", 50, 1001, 1, False),
        ("fit-sram=900", 200, 900, 3, True),
        ("fit-sram=900", 50, 950, 1, False),
        ("fit-sram=2000", 200, 900, 2, False),
        ("fit-sram=least", 200, 999, 2, True),
        ("fit-sram=least", 50, 1001, 1, False),
        ("fit-sram=least", 99, 1000, 2, True),
    ],
)
def test_what_beats_velas_own(options, cost, sram, on_cpu, wins):
    contest = Contest(Price(100, 1000), 2, Optimize.from_options(f"{U55} {options}"))
    assert contest.verdict(Price(cost, sram), on_cpu)[0] == wins


@pytest.mark.parametrize("seed", range(20))
def test_no_two_live_tensors_overlap(seed):
    rng, blocks = random.Random(seed), []
    tensors = [Tensor(str(number), "INT8", (rng.randint(1, 200),)) for number in range(12)]
    graph = Subgraph(tensors[:1], rng.sample(tensors, 2), [])
    for number, tensor in enumerate(tensors[1:], 1):
        graph.operators.append(Operator("op", rng.choices(tensors[:number], k=2), [tensor]))
        if rng.random() < 0.4:
            graph.operators[-1].inputs.append(scratch := Tensor("scratch", "UINT8", (600,)))
            blocks.append({scratch: 0, tensor: 16 * rng.randrange(25)})
    size, ops = memory.plan(graph, blocks), graph.operators
    assert all(
        x.offset - min(y.offset for y in block) == inside for block in blocks for x, inside in block.items()
    )
    assert all(x.offset % 16 == 0 and x.offset + x.nbytes <= size for x in graph.tensors())
    for time, op in enumerate(ops):
        later = {*graph.outputs, *(x for each in ops[time:] for x in each.inputs)}
        alive = {*op.inputs, *op.outputs, *later.intersection(tensors[: time + 1])}
        for x, y in itertools.combinations(alive, 2):
            assert (
                x.offset + x.nbytes <= y.offset
                or y.offset + y.nbytes <= x.offset
                or any({x, y} == {*block} for block in blocks)
            )
