"""`load` and `save`: who owns the data, and files that are not ours."""

import io
import pickle
import zipfile
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from mlir import ir
from numpy.testing import assert_array_equal

import tosa_ir
from tosa_ir import raw_bytes

WEIGHTS = np.arange(50_001, dtype=np.int32)


def model(values, alignment=4):
    type = f"tensor<{len(values)}xi32>"
    blob = (alignment.to_bytes(4, "little") + values.tobytes()).hex()
    return tosa_ir.load(
        f"""func.func @main() -> {type} {{
          %0 = "tosa.const"() {{values = dense_resource<w> : {type}}} : () -> {type}
          return %0 : {type}
        }} {{-# dialect_resources: {{builtin: {{w: "0x{blob}"}}}} #-}}""".encode()
    )


@pytest.mark.parametrize("alignment", [4, 64])
@pytest.mark.parametrize("name", ["m.mlir", "m.mlirbc", "m.tosa"])
def test_a_module_owns_its_data(tmp_path, name, alignment):
    path = tmp_path / name
    tosa_ir.save(model(WEIGHTS, alignment), path)
    modules = [tosa_ir.load(path), tosa_ir.load(path.read_bytes())]
    with path.open("r+b") as file:
        file.write(bytes(path.stat().st_size))
    for module in modules:
        assert_array_equal(tosa_ir.evaluate(module, [])[0], WEIGHTS)
    with path.open("wb") as file:
        modules[0].operation.write_bytecode(file)
    assert_array_equal(tosa_ir.evaluate(tosa_ir.load(path.read_bytes()), [])[0], WEIGHTS)


def test_an_error_in_bytecode_names_the_file(tmp_path):
    path = tmp_path / "m.mlirbc"
    tosa_ir.save(model(WEIGHTS), path)
    path.write_bytes(path.read_bytes()[:100])
    with pytest.raises(tosa_ir.TosaError) as raised:
        tosa_ir.load(path)
    assert raised.value.position.file == str(path)


def test_threads_may_save_to_one_path(tmp_path):
    def save(number):
        module = model(WEIGHTS + number)
        for _ in range(10):
            tosa_ir.save(module, tmp_path / "m.tosa")

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(save, range(4)))
    (saved,) = tmp_path.iterdir()
    (found,) = tosa_ir.evaluate(tosa_ir.load(saved), [])
    assert_array_equal(found, WEIGHTS + found[0])


def test_constants_are_not_read_from_bytecode_of_another_version(monkeypatch):
    module, write = model(WEIGHTS), ir.Operation.write_bytecode
    monkeypatch.setattr(ir.Operation, "write_bytecode", lambda op, file, desired_version: write(op, file, 5))
    constant = module.body.operations[0].regions[0].blocks[0].operations[0]
    with pytest.raises(tosa_ir.TosaError, match="write bytecode 5"):
        raw_bytes.resource_bytes(constant.attributes["values"])


def archive(member):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as opened:
        opened.writestr(member, "data")
    return file.getvalue()


@pytest.mark.parametrize("name", ["model", "model.tosa"])
@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"\x08\x08\x12\x07pytorch\x1a\x052.1.0", "ONNX model"),
        (b"\x08\x0a:\x8d\x01\n\x0e\n\x01x\x12\x01y", "ONNX model"),
        (b"\x3c\0\0\0ET12eh00", "an ExecuTorch program"),
        (archive("model/data.pkl"), "a PyTorch file.*torch-mlir"),
        (archive("model/data/weights/weight_0"), "a PyTorch file"),
        (pickle.dumps(0x1950A86A20F9469CFC6C, 2), "a PyTorch file"),
        (archive("input0.npy"), "a NumPy archive"),
    ],
    ids=range(7),
)
def test_a_file_of_another_framework_is_named_as_such(tmp_path, name, data, message):
    (tmp_path / name).write_bytes(data)
    for source in tmp_path / name, data:
        with pytest.raises(tosa_ir.TosaError, match=f"error: .*{message}"):
            tosa_ir.load(source)
