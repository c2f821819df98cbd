"""TFLite models give TFLite Micro's outputs, and our files for them are sound and no worse than Vela's."""

from __future__ import annotations

import argparse
import csv
import itertools
import json
import math
import sys
import tempfile
from pathlib import Path

import numpy as np
import tflite
from common import SHARED, TOSA_OPT, TOSA_RUN, failure_of, report, saved_arrays
from tflite_micro.python.tflite_micro import runtime

import tosa_ir
import tosa_passes
from tosa_passes.targets.ethos_u.emulator import Npu

MODELS = SHARED / "tflite"
BASELINE = {
    (row["network"], row["npu"]): row
    for row in csv.DictReader((MODELS / "baseline.tsv").read_text().splitlines(), delimiter="\t")
}
SAMPLE = [("okay_nabu", "ethos-u55-128"), ("keyword_svdf", "ethos-u55-128"), ("kws", "ethos-u85-256")]
CANNOT_RUN = "dtln", "keyword_svdf", "movenet"  # an LSTM, an SVDF, and ops that TFLite Micro lacks
ITEM_BYTES = {
    getattr(tflite.TensorType, name): np.dtype(name.lower()).itemsize
    for name in ("INT8", "UINT8", "INT16", "INT32", "FLOAT32")
}


class Parsed:
    """A file as the generated classes read it, without our parser."""

    def __init__(self, path: Path) -> None:
        self.bytes = np.fromfile(path, np.uint8)
        self.model = tflite.Model.GetRootAs(self.bytes.data)
        graph = self.model.Subgraphs(0)
        self.tensors = [graph.Tensors(number) for number in range(graph.TensorsLength())]
        self.inputs, self.outputs = graph.InputsAsNumpy().tolist(), graph.OutputsAsNumpy().tolist()
        self.ops = [
            (
                self.model.OperatorCodes(op.OpcodeIndex()).CustomCode() == b"ethos-u",
                [op.Inputs(n) for n in range(op.InputsLength()) if op.Inputs(n) >= 0],
                [op.Outputs(n) for n in range(op.OutputsLength())],
            )
            for op in map(graph.Operators, range(graph.OperatorsLength()))
        ]

    def data(self, buffer: int) -> np.ndarray:
        return self.model.Buffers(buffer).DataAsNumpy()

    def size(self, number: int) -> int:
        tensor = self.tensors[number]
        return math.prod(map(tensor.Shape, range(tensor.ShapeLength()))) * ITEM_BYTES.get(tensor.Type(), 0)

    def ends(self) -> list[object]:
        def described(tensor: tflite.Tensor) -> object:
            scaling = tensor.Quantization()
            numbers = (scaling.Scale(0), scaling.ZeroPoint(0)) if scaling and scaling.ScaleLength() else None
            return tensor.Name(), tensor.Type(), tensor.ShapeAsNumpy().tolist(), numbers

        return [[described(self.tensors[number]) for number in side] for side in (self.inputs, self.outputs)]

    def offsets(self) -> list[int]:
        entries = map(self.model.Metadata, range(self.model.MetadataLength()))
        (plan,) = [entry for entry in entries if entry.Name() == b"OfflineMemoryAllocation"]
        return self.data(plan.Buffer()).view("<i4")[3:].tolist()


def fault_in_plan(file: Parsed) -> str | None:
    offsets, scratch = (
        file.offsets(),
        {number for is_npu, inputs, _ in file.ops if is_npu for number in inputs[2:4]},
    )
    for time, (is_npu, inputs, outputs) in enumerate(file.ops):
        made = {*file.inputs, *(number for op in file.ops[: time + 1] for number in op[2])}
        needed = {*file.outputs, *(number for op in file.ops[time:] for number in op[1]), *outputs}
        alive = {number for number in (made & needed) | (scratch & {*inputs}) if offsets[number] >= 0}
        for pair in itertools.combinations(alive, 2):
            # Inside an ethos-u op, its own commands see to it that an output and an input do not clash.
            is_inner = is_npu and {*pair} <= {*inputs, *outputs} and not ({*pair} <= {*outputs})
            if not is_inner and max(offsets[n] for n in pair) < min(offsets[n] + file.size(n) for n in pair):
                return f"the tensors {pair} overlap at operator {time}"
        if is_npu and (fault := fault_in_npu_op(file, inputs, outputs)):
            return f"operator {time}: {fault}"
    return None


def fault_in_npu_op(file: Parsed, inputs: list[int], outputs: list[int]) -> str | None:
    """If the tensors lie where the commands expect them, the rest of the scratch memory has no effect."""
    commands, constants = (file.data(file.tensors[number].Buffer()) for number in inputs[:2])
    offsets, results = file.offsets(), []
    starts = [data.ctypes.data - file.bytes.ctypes.data for data in (commands, constants)]
    if any(start % 16 for start in [*starts, *(offsets[number] for number in inputs[2:] + outputs)]):
        return "a buffer is not aligned"
    for seed in range(2):
        arena = np.random.default_rng(seed).integers(
            0, 256, offsets[inputs[2]] + file.size(inputs[2]), np.uint8
        )
        for number in inputs[4:]:
            arena[offsets[number] :][: file.size(number)] = np.arange(file.size(number)) % 7
        Npu(commands.tobytes()).execute({0: constants, 1: arena[offsets[inputs[2]] :]})
        results.append([arena[offsets[number] :][: file.size(number)].tobytes() for number in outputs])
    return None if results[0] == results[1] else "its outputs depend on more than its inputs"


def fault_in_values(model: Path, written: Path, count: int) -> str | None:
    micro, rng = runtime.Interpreter.from_file(str(model), arena_size=2**24), np.random.default_rng(0)
    (first,), _ = saved_arrays(model)
    calls = [[first], *([rng.permuted(first, axis=1)] for _ in range(count - 1))]
    for number, (inputs, found) in enumerate(zip(calls, tosa_passes.run_tflite(written, calls))):
        micro.set_input(inputs[0], 0)
        micro.invoke()
        if not all(np.array_equal(array, micro.get_output(n)) for n, array in enumerate(found)):
            return f"call {number} differs from TFLite Micro's"
    return None


def fault_in_written(name: str, npu: str, folder: Path) -> str | None:
    model, written, figures = (
        MODELS / f"{name}.tflite",
        folder / f"{name}_{npu}.tflite",
        folder / f"{name}_{npu}.json",
    )
    options = f"--tosa-optimize=target={npu} memory-mode=Shared_Sram"
    if failure := failure_of(
        *TOSA_OPT, model, options, "--check-numerics", f"--layout-report={figures}", "-o", written
    ):
        return failure
    found, file, row = json.loads(figures.read_text()), Parsed(written), BASELINE[name, npu]
    before, after, placement = found["target"]["before"], found["target"]["after"], found["placement"]
    on_cpu = sum(not is_npu for is_npu, _, _ in file.ops)
    if (before["cost"], round(before["sram"] / 1024)) != (int(row["cycles"]), int(row["sram_kib"])):
        return f"the report's baseline is {before}"
    if on_cpu >= placement["host_before"] and (
        after["cost"] > before["cost"] or after["sram"] > before["sram"]
    ):
        return f"{after} is worse than {before}"
    if on_cpu > min(placement["host_before"], 2 if name == "okay_nabu" else int(row["cpu_ops"])):
        return f"{on_cpu} ops are left to the CPU"
    if file.ends() != Parsed(model).ends():
        return "its inputs or outputs differ from the model's"
    if not placement["is_velas_own"] and (fault := fault_in_plan(file)):
        return fault
    return None if name in CANNOT_RUN else fault_in_values(model, written, 20 if name == "okay_nabu" else 2)


def fault_in_reading(model: Path) -> str | None:
    inputs, outputs = saved_arrays(model)
    found = tosa_ir.evaluate(tosa_ir.load(model), inputs)
    return None if all(map(np.array_equal, found, outputs)) else "its outputs differ from TFLite Micro's"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--all", action="store_true", help="write every model for both NPUs")
    chosen = BASELINE if parser.parse_args().all else SAMPLE
    faults = {
        path.name: fault_in_reading(path) for path in MODELS.glob("*.tflite") if path.stem not in CANNOT_RUN
    }
    older = SHARED / "compiled/person_detect_vela.tflite"
    arrays = older.with_suffix(".npz")
    faults[older.name] = failure_of(*TOSA_RUN, older, "--inputs", arrays, "--expect", arrays)
    with tempfile.TemporaryDirectory() as folder:
        faults |= {f"{name} on {npu}": fault_in_written(name, npu, Path(folder)) for name, npu in chosen}
    return report(faults)


if __name__ == "__main__":
    sys.exit(main())
