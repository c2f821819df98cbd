"""--tosa-quantize with samples. Results are scored on other samples than the pass has seen."""

import json
import subprocess
import sys
import tracemalloc

import numpy as np
import pytest

import tosa_ir
import tosa_passes
from float_graphs import GRAPHS, linear, module_of, norm
from rule_graphs import rule_graph
from tosa_ir import TosaError
from tosa_ir.interpreter import Interpreter
from tosa_ir.interpreter.floats import real_outputs, stored_inputs
from tosa_passes import Quantize
from tosa_passes.targets.lookup import find_target


def draw(module, count, seed=0):
    random, arguments = np.random.default_rng(seed), Interpreter(module).function().blocks[0].arguments
    draws = lambda x: random.uniform(-2, 2, x.sizes) if x.is_float else random.random(x.sizes) < 0.7  # noqa: E731
    return [[np.asarray(draws(x)).astype(x.element.dtype) for x in arguments] for _ in range(count)]


def results(module, samples):
    interpreter = Interpreter(module)
    function = interpreter.function()
    found = [real_outputs(function, interpreter.run(function, stored_inputs(function, x))) for x in samples]
    return [np.array(column, float) for column in zip(*found)]


def quantised(build, samples=None, **options):
    module, heard = module_of(build), []
    with tosa_ir.listening(heard.append):
        (report,) = tosa_passes.run(module, Quantize(samples or draw(module, 32), **options))
    return module, report, [each.message for each in heard if each.severity == "warning"]


def worst_sqnr(build, module, samples=None):
    samples = samples or draw(module_of(build), 8, seed=1)
    pairs = zip(results(module_of(build), samples), results(module, samples), strict=True)
    return min(10 * np.log10((a**2).sum() / (((a - b) ** 2).sum() + 1e-20)) for a, b in pairs)


@pytest.mark.parametrize(("activations", "least"), [("int8", 24), ("int16", 34)])
@pytest.mark.parametrize("name", GRAPHS)
def test_each_kind_of_layer_becomes_accurate_legal_integers(name, activations, least):
    module, report, warnings = quantised(GRAPHS[name], activations=activations)
    assert not warnings and not report.float_ops and "xf" not in str(module)
    assert worst_sqnr(GRAPHS[name], module) > least
    # The simulation, by which techniques are chosen, is close to the integers.
    assert abs(min(report.sqnr) - max(trial.sqnr for trial in report.trials)) < 3.5
    ends = [*Interpreter(module).function().blocks[0].last.inputs]
    assert {end.dtype for end in ends} == {activations.replace("int", "i")}
    before = str(module)
    tosa_passes.run(module, "tosa-legalize{skip=fold-constants}")
    assert str(module) == before


@pytest.mark.parametrize(
    ("npu", "activations", "names"),
    [
        ("ethos-u55-128", "int8", "residual gated norms causal"),
        ("ethos-u85-256", "int16", "classifier norms causal"),
    ],
)
def test_an_npu_gives_the_same_bits(npu, activations, names):
    target = find_target(npu)
    for name in names.split():
        module, _, _ = quantised(GRAPHS[name], activations=activations)
        inputs = stored_inputs(Interpreter(module).function(), draw(module_of(GRAPHS[name]), 1)[0])
        (found,) = target.run(module, [inputs])
        assert all(map(np.array_equal, found, tosa_ir.evaluate(module, inputs))), name
    target.close()


@pytest.mark.parametrize("activations", ["int8", "int16"])
@pytest.mark.parametrize("name", ["padded_tokens", "selected_tokens"])
def test_a_mask_works_though_no_sample_used_it(name, activations):
    samples = [[x, np.ones_like(mask)] for x, mask in draw(module_of(GRAPHS[name]), 32)]
    module, _, _ = quantised(GRAPHS[name], samples, activations=activations)
    assert worst_sqnr(GRAPHS[name], module) > 20


def test_a_norm_is_as_precise_for_a_line_far_quieter_than_any_sample():
    build = lambda b: norm(b, b.input([4, 64]), centred=False)  # noqa: E731
    module, _, _ = quantised(build, activations="int16")
    assert worst_sqnr(build, module, [[x / 20] for (x,) in draw(module_of(build), 4, seed=1)]) > 50


def test_the_layers_of_a_cnn_are_one_op_and_a_rescale_each():
    text = str(quantised(GRAPHS["residual"])[0])
    assert [text.count(f"tosa.{op} ") for op in ("conv2d", "rescale", "table")] == [2, 6, 0]


def test_rotation_is_kept_where_it_helps():
    build = GRAPHS["transformer"]
    turned, report, _ = quantised(build)
    assert [trial.kept for trial in report.trials if trial.technique == "rotation"] == [True]
    assert worst_sqnr(build, turned) > worst_sqnr(build, quantised(build, skip=["rotation"])[0]) + 3


def smooth(b):
    """The inputs of its second layer go together."""
    return linear(b, b.tanh(linear(b, b.input([1, 40, 3]), 96)), 96)


def test_weights_get_as_coarse_as_the_bound_allows_and_least_squares_pays():
    def levels(module):
        arrays = [node.data() for node in Interpreter(module).graph.nodes()]
        return len(np.unique(next(x for x in arrays if x is not None and x.size == 96 * 96)))

    fine = quantised(smooth)[0]
    coarse, report, _ = quantised(smooth, compress=True, min_sqnr=28)
    plain = quantised(smooth, compress=True, min_sqnr=28, skip=["least-squares"])[0]
    assert report.sqnr[0] >= 28 and worst_sqnr(smooth, coarse) > 27
    assert levels(coarse) < levels(plain) < levels(fine) / 2


def test_a_technique_stays_only_if_it_helps():
    trials = quantised(GRAPHS["gated"])[1].trials
    for number, trial in enumerate(trials[1:], 1):
        assert trial.kept == (trial.sqnr > max(earlier.sqnr for earlier in trials[:number]))
    assert {trial.kept for trial in trials} == {True, False}


def test_an_op_without_an_integer_form_stays_float_and_is_named():
    def build(b):
        x = b.reshape(linear(b, b.input([4, 8]), 8), [1, 4, 8])
        real, imaginary = b.rfft2d(x)
        return linear(b, real, 3) + linear(b, b.select(b.greater(real, imaginary), real, imaginary), 3)

    module, report, (warning,) = quantised(build)
    assert [op.op for op in report.float_ops] == ["tosa.rfft2d", "tosa.greater"]
    assert "1 tosa.rfft2d, 1 tosa.greater" in warning and __file__ in report.float_ops[0].location
    assert worst_sqnr(build, module) > 28


def test_an_argmax_reads_the_integers():
    build = lambda b: b.argmax(linear(b, b.input([200, 8]), 4), 1)  # noqa: E731
    module, report, _ = quantised(build)
    samples = draw(module_of(build), 2, seed=1)
    assert np.mean(results(module, samples)[0] == results(module_of(build), samples)[0]) > 0.95
    assert not report.float_ops and report.outputs[0].scale is None


def test_float_io_keeps_the_type():
    module, report, _ = quantised(GRAPHS["halves"], float_io=True)
    assert "(%arg0: tensor<4x8xf16>) -> tensor<4x8xf16>" in str(module) and report.inputs[0].scale is None
    assert worst_sqnr(GRAPHS["halves"], module) > 30


def drowned(b):
    x = b.input([64])
    return b.tanh(x + 300.0 * b.reverse(b.sin(x), 0)) - b.sin(b.reverse(x, 0) * 500.0)


def test_a_poor_result_is_a_warning_and_with_a_bound_an_error():
    _, report, (warning,) = quantised(drowned)
    assert "which is poor: try activations=int16" in warning and report.losses[0].location in warning
    module = module_of(drowned)
    with pytest.raises(TosaError, match=r"below min-sqnr=20"):
        tosa_passes.run(module, Quantize(draw(module, 8), min_sqnr=20))
    assert "(%arg0: tensor<64xf32>) -> tensor<64xf32>" in str(module)


def test_held_back_samples_set_no_range():
    build = lambda b: b.input([8]) * 2.0  # noqa: E731
    samples = draw(module_of(build), 8)
    samples[0][0] *= 100
    _, report, warnings = quantised(build, samples)
    assert report.inputs[0].scale < 0.03 and report.sqnr[0] < 3 and warnings


def test_memory_does_not_grow_with_the_samples(tmp_path):
    def peak(count):
        np.savez(tmp_path / "many.npz", np.random.default_rng(0).random((count, 2**13), np.float32))
        tracemalloc.start()
        quantised(lambda b: b.tanh(b.input([2**13])), tmp_path / "many.npz")
        found = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return found

    assert 1.2 * peak(80) > peak(400)


ONE = np.ones((1, 8), np.float32)


@pytest.mark.parametrize(
    ("samples", "message"),
    [
        ([ONE] * 3, "at least 4 samples.*but got 3"),
        ([ONE, ONE.T], r"sample 1 has the shape \[8, 1\] for input0, which is a tensor<1x8xf32>"),
        ([ONE * np.nan], "sample 0 has a NaN or an infinity in input0"),
        ([ONE.astype(np.uint8)], "sample 0 has uint8 for input0"),
        ([[ONE, ONE]], "sample 0 has 2 arrays, but the model takes 1"),
        ([ONE, ONE, -ONE], "on sample 2, 'tosa.log' gives a NaN"),
        ("nowhere.npz", "nowhere.npz: error: cannot read the file"),
    ],
)
def test_bad_samples_are_refused(samples, message):
    with pytest.raises(TosaError, match=message):
        quantised(lambda b: b.log(b.input([1, 8])), samples)


def test_files_and_iterables_give_the_same(tmp_path):
    build = GRAPHS["padded_tokens"]
    samples = draw(module_of(build), 6)
    first, second = map(np.array, zip(*samples))
    np.savez(tmp_path / "plain.npz", input0=first, input1=second)
    np.savez_compressed(
        tmp_path / "other.npz", input0=np.asfortranarray(first[:, 0], ">f8"), input1=second.astype(int)
    )
    (tmp_path / "folder").mkdir()
    (tmp_path / "folder/notes.txt").write_text("not a sample")
    for number, (x, mask) in enumerate(samples):
        np.savez(tmp_path / f"folder/{number}.npz", input0=x, input1=mask)
    sources = [iter(samples), *(tmp_path / name for name in ("plain.npz", "other.npz", "folder"))]
    assert len({str(quantised(build, source)[0]) for source in sources}) == 1
    np.savez(tmp_path / "uneven.npz", input0=first, input1=second[1:])
    with pytest.raises(TosaError, match="first axes differ: 6 and 5"):
        quantised(build, tmp_path / "uneven.npz")


def test_the_library_checks_the_passes_around_it():
    module = module_of(GRAPHS["residual"])
    report = tosa_passes.check_numerics(module, ["tosa-legalize", Quantize(draw(module, 8)), "tosa-simplify"])
    assert report.passed
    assert "before tosa-quantize" in str(report) and "after tosa-quantize" in str(report)


@pytest.mark.parametrize("seed", range(0, 60, 3))
def test_random_graphs_keep_their_values_roughly(seed):
    module, inputs = rule_graph(seed)
    random = np.random.default_rng(seed)
    samples = [[random.permutation(x.ravel()).reshape(x.shape) for x in inputs] for _ in range(16)]
    original = rule_graph(seed)[0]
    try:
        with tosa_ir.listening(lambda remark: None):
            tosa_passes.run(module, Quantize(samples, activations="int16"))
    except TosaError as error:
        assert "quantising needs all sizes" in str(error) or "cannot be quantised" in str(error)
        return
    for wanted, found in zip(results(original, samples), results(module, samples), strict=True):
        assert np.square(wanted - found).sum() <= 0.01 * np.square(wanted).sum() + 1e-6


def test_an_unused_argument_of_unknown_size_is_named_as_the_cause():
    module = tosa_ir.load(
        b"""func.func @main(%x: tensor<4xf32>, %unused: tensor<?xf32>) -> tensor<4xf32> {
          %0 = tosa.tanh %x : (tensor<4xf32>) -> tensor<4xf32>
          return %0 : tensor<4xf32>
        }"""
    )
    samples = [[np.full(4, n / 16, np.float32), np.zeros(2, np.float32)] for n in range(16)]
    with pytest.raises(TosaError, match="quantising needs all sizes"):
        tosa_passes.run(module, Quantize(samples))


def test_from_floats_to_the_board_and_back(tmp_path):
    def command(module, *words):
        return subprocess.run(
            [sys.executable, "-m", module, *words], cwd=tmp_path, capture_output=True, text=True
        )

    module = module_of(GRAPHS["residual"])
    tosa_ir.save(module, tmp_path / "model.mlir")
    np.savez(tmp_path / "photos.npz", photos=[x for (x,) in draw(module, 16)])
    (x,) = draw(module, 1, seed=1)[0]
    np.savez(tmp_path / "one.npz", input0=x, output0=tosa_ir.evaluate(module, [x])[0])
    flags = (
        "model.mlir --tosa-legalize --tosa-quantize=inputs=photos.npz --tosa-simplify --check-numerics=strict"
    )
    rest = "--inputs one.npz --layout-report=report.json -o model.tflite"
    done = command("tosa_opt", *flags.split(), "--tosa-optimize=target=ethos-u55-128 trials=1", *rest.split())
    assert done.returncode == 0, done.stderr
    assert "passed: before tosa-quantize" in done.stderr and "passed: after tosa-quantize" in done.stderr
    report = json.loads((tmp_path / "report.json").read_text())["quantization"]
    (given,), (result,) = report["inputs"], report["outputs"]
    assert given["scale"] == pytest.approx(4 / 255, rel=0.01) and abs(given["zero_point"]) <= 1
    flags = f"model.tflite --floats --inputs one.npz --expect one.npz --rtol 0 --atol {5 * result['scale']}"
    done = command("tosa_opt.run", *flags.split())
    assert done.returncode == 0, done.stderr
    done = command("tosa_opt", "model.mlir", "--tosa-quantize=inputs=photos.npz min-sqnr=90", "-o", "no.mlir")
    assert done.returncode == 1 and not (tmp_path / "no.mlir").exists()
