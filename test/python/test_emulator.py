"""The emulator, on what the real Vela makes. The interpreter gives the right values."""

import contextlib
import functools
import itertools
import struct
import subprocess
import sys
from importlib.metadata import version

import numpy as np
import pytest

import tosa_ir
from int8_graphs import Network, int8_graph
from tosa_passes.rules.catalogue import proposals
from tosa_passes.targets.ethos_u.emulator import CommandError, Emulator, NotModelled, Npu, Work, work_of
from tosa_passes.targets.ethos_u.emulator.scaling import Scale
from tosa_passes.targets.ethos_u.vela import ACCELERATORS
from tosa_passes.targets.lookup import find_target
from vela_faults import FAULTS, known_faults_in, rewritten_example, verdict


@pytest.fixture(scope="module")
def npu():
    with contextlib.ExitStack() as stack:

        @functools.cache
        def target(name, **options):
            return stack.enter_context(contextlib.closing(find_target(name, **options)))

        yield target


def built(make, seed=0):
    b = Network(seed)
    results = make(b)
    return b.finish(*results if isinstance(results, list) else [results]), b.arguments


def with_weights_of_each_kind(b):
    """Wide and narrow layers, large kernels, and weights that are few, sparse or of two bits."""
    x = b.argument((1, 10, 11, 70))
    dense = b.rng.integers(-127, 128, (70, 1, 1, 70))
    weights = dense, dense * (np.arange(70) % 4 < 2), dense // 16, np.sign(dense)
    thin = b.layer(x, (5, 1, 1, 70))
    return [
        *(b.layer(x, b.constant(weight, "i8", scale=1.0)) for weight in weights),
        b.layer(x, (3, 3, 70, 1), b.depthwise_conv2d, stride=(1, 2), pad=1),
        b.layer(x, (10, 9, 70, 1), b.depthwise_conv2d),
        b.layer(thin, (19, 9, 10, 5), stride=(1, 3), pad=(0, 0, 1, 1)),
        b.layer(thin, (3, 5, 2, 5), dilation=2),
    ]


@pytest.mark.parametrize("name", ACCELERATORS)
@pytest.mark.parametrize("seed", [0, 3], ids=["int8", "int16"])
def test_each_size_reads_its_own_order_of_weights(npu, name, seed):
    assert verdict(npu(name), *built(with_weights_of_each_kind, seed)) == "right"


@pytest.mark.parametrize("name", ["ethos-u55-128", "ethos-u65-512", "ethos-u85-256"])
def test_random_graphs_differ_only_by_known_faults(npu, name):
    seeds = range(ACCELERATORS.index(name), 400, len(ACCELERATORS))
    verdicts = {seed: verdict(npu(name), *int8_graph(seed)) for seed in seeds}
    assert {seed: found for seed, found in verdicts.items() if found in ("wrong", "not checked")} == {}
    assert list(verdicts.values()).count("right") > len(verdicts) / 2


@pytest.mark.parametrize("rule", proposals(), ids=lambda rule: rule.name)
def test_what_a_rule_makes_differs_only_by_known_faults(npu, rule):
    for maker, name in itertools.product(rule.examples, ["ethos-u55-128", "ethos-u85-256"]):
        assert verdict(npu(name), *rewritten_example(rule, maker, 0)) not in ("wrong", "not checked")


def indices(b, count):
    return b.constant(b.rng.permutation(7)[None, :count], "i32")


OPS = {
    "bilinear": lambda b: b.narrowed(b.resize_by(b.argument((1, 5, 6, 3)), (4, 2) * 2, (-1, -1), (1, 1))),
    "nearest": lambda b: b.resize_by(b.argument((1, 5, 7, 3)), (3, 2, 5, 3), (0, 0), (0, 0), "nearest"),
    "argmax": lambda b: b.argmax(b.argument((1, 3, 5, 20)), 3),
    "gather": lambda b: b.gather(b.argument((1, 7, 5)), indices(b, 4)),
    "scatter": lambda b: b.scatter(b.argument((1, 7, 5)), indices(b, 3), b.argument((1, 3, 5))),
    "tile": lambda b: b.tile(b.argument((1, 2, 3, 4)), (1, 2, 3, 2)),
    "reverse": lambda b: b.reverse(b.argument((1, 4, 5, 6)), 2),
    "transpose": lambda b: b.transpose(b.argument((1, 9, 5, 3)), (0, 1, 3, 2)),
    "clz": lambda b: b.clz(b.cast(b.argument((4, 9)), "i32")),
    "wrapping cast": lambda b: b.cast(b.mul(*[b.cast(b.argument((4, 9)), "i32") for _ in "ab"]), "i8"),
}
ONLY_ON_THE_U85 = {"bilinear", "nearest", "gather", "scatter", "wrapping cast"}


@pytest.mark.parametrize(
    ("op", "name"),
    [(op, "ethos-u85-256") for op in OPS]
    + [(op, "ethos-u65-512") for op in OPS if op not in ONLY_ON_THE_U85],
)
def test_an_op(npu, op, name):
    assert verdict(npu(name), *built(OPS[op])) == "right"


def chain(b):
    x = b.argument((1, 48, 32, 4))
    for outputs in 32, 32, 4:
        x = b.layer(x, (outputs, 3, 3, x.shape[3]), pad=1)
    return x


@pytest.mark.parametrize("name", ["ethos-u55-128", "ethos-u85-256"])
def test_a_cascade_rolls_through_its_buffers(npu, name):
    (module, inputs), frugal = built(chain), npu(name, optimise="size")
    assert work_of(frugal.compile(module).commands).operations > 20
    assert verdict(frugal, module, inputs) == "right"


def test_the_driver_s_newer_header(npu):
    target = npu("ethos-u85-256", vela_flags="--cop-format=COP2 --separate-io-regions")
    assert verdict(target, *built(OPS["reverse"])) == "right"


@pytest.mark.skipif(version("ethos-u-vela") != "5.2.0", reason="a later Vela may have mended them")
@pytest.mark.parametrize("fault", FAULTS)
def test_a_known_fault_of_vela_shows(npu, fault):
    name = next(name for name in reversed(ACCELERATORS) if FAULTS[fault].npus[-1] in name)
    module, inputs = FAULTS[fault].example()
    assert fault in known_faults_in(module, name)
    assert verdict(npu(name), module, inputs) in FAULTS


@pytest.fixture(scope="module")
def layer(npu):
    module, inputs = built(lambda b: b.layer(b.argument((1, 4, 5, 6)), (7, 1, 1, 6), activate=False))
    return npu("ethos-u55-128", memory_mode="Sram_Only").compile(module), inputs


def test_the_commands_count_their_work(layer):
    program = layer[0]
    assert work_of(program.commands)._replace(bytes_read=0) == Work(1, 0, 4 * 5 * 7, 4 * 5 * 7 * 6)
    assert work_of(program.commands).bytes_read == 4 * 5 * 6 + len(program.constants)


def test_memory_that_nothing_has_written_is_noise(layer):
    program, inputs = layer
    elsewhere = program.outputs[0]._replace(offset=program.arena)
    (found,) = Emulator(program._replace(arena=2 * program.arena, outputs=[elsewhere])).run(inputs)
    assert len(np.unique(found)) > found.size / 2


def before_the_stop(program, *words):
    added = struct.pack(f"<{len(words)}I", *words)
    return program._replace(commands=program.commands[:-4] + added + program.commands[-4:])


@pytest.mark.parametrize(
    ("damage", "error", "reason"),
    [
        (lambda p: before_the_stop(p, 0x0FF), NotModelled, "command 0x00ff is unknown"),
        (lambda p: before_the_stop(p, 0x30125, 2), NotModelled, "tanh and sigmoid"),
        (lambda p: before_the_stop(p, 0x11F, 0x4010, 0, 2), CommandError, "writes over the constants"),
        (lambda p: before_the_stop(p, 0x4010, 1 << 20, 2), CommandError, "leaves the .* bytes of region 1"),
        (lambda p: before_the_stop(p, 0xFF0104, 2), CommandError, "fewer weights"),
        (lambda p: before_the_stop(p, 0x4021, 3, 2), CommandError, "cannot be decoded"),
        (lambda p: p._replace(commands=p.commands[:-4]), CommandError, "without a stop"),
        (lambda p: p._replace(commands=p.commands[4:]), CommandError, "header"),
    ],
)
def test_commands_that_cannot_be_run_never_pass(layer, damage, error, reason):
    with pytest.raises(error, match=reason):
        Emulator(damage(layer[0])).run(layer[1])


def test_damaged_commands_give_an_error_or_a_result(layer):
    (program, _), rng, errors = layer, np.random.default_rng(0), 0
    for _ in range(150):
        commands = np.frombuffer(program.commands, np.uint8).copy()
        commands[rng.integers(len(commands), size=2)] = rng.integers(256, size=2)
        regions = {0: np.frombuffer(program.constants, np.uint8), 1: np.zeros(program.arena, np.uint8)}
        try:
            Npu(commands.tobytes()).execute(regions)
        except (CommandError, NotModelled):
            errors += 1
    assert 30 < errors < 150


@pytest.mark.parametrize(
    ("rounding", "expected"),
    [
        ("half_up", [-1, -1, 0, 1, 1, 2]),
        ("half_away", [-2, -1, -1, 1, 1, 2]),
        ("to_zero", [-1, -1, 0, 0, 1, 1]),
        ("down", [-2, -2, -1, 0, 1, 1]),
    ],
)
@pytest.mark.parametrize("bits", [0, 30], ids=["small", "beyond 64 bits"])
def test_rounding(rounding, expected, bits):
    x = np.array([-6, -5, -2, 2, 5, 6]) << bits
    assert Scale(1 << 30, 32 + bits, rounding).on(x).tolist() == expected


def tosa_run(*words):
    return subprocess.run(
        [sys.executable, "-m", "tosa_opt.run", *map(str, words)], capture_output=True, text=True
    )


def test_tosa_run_shows_a_fault_only_on_the_npu_that_has_it(tmp_path):
    model, arrays = tmp_path / "m.tosa", tmp_path / "a.npz"
    tosa_ir.save(FAULTS["shift without rounding"].example()[0], model)
    assert tosa_run(model, "--random", "-o", arrays).returncode == 0
    given = model, "--inputs", arrays, "--expect", arrays
    assert (
        tosa_run(*given, "--target=ethos-u85-256", "--optimise=size").stdout == "output0 matches: identical\n"
    )
    if version("ethos-u-vela") == "5.2.0":
        wrong = tosa_run(*given, "--target=ethos-u55-128")
        assert wrong.returncode == 1 and "output0 differs" in wrong.stderr


def test_tosa_run_fails_on_what_is_not_modelled(tmp_path):
    def branches(b):
        x, y = (b.cast(b.argument((1,)), "i32") for _ in "xy")
        return b.cond_if(b.greater(x, y), lambda x: [x + x], lambda x: [x * x], [x])

    tosa_ir.save(built(branches)[0], model := tmp_path / "m.tosa")
    done = tosa_run(model, "--random", "--target=ethos-u85-256", "-o", tmp_path / "out.npz")
    assert (
        done.returncode == 1 and "was not checked on ethos-u85-256: a branch is not modelled" in done.stderr
    )
    assert not (tmp_path / "out.npz").exists()
