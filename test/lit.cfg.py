"""lit's settings. It runs the commands as modules of the Python that runs it, whatever is on PATH."""

import os
import shlex
import sys
import tempfile

import lit.formats

config, lit_config = globals()["config"], globals()["lit_config"]
python = shlex.quote(sys.executable)

config.name = "tosa-opt"
config.test_format = lit.formats.ShTest(execute_external=False)
config.suffixes = [".mlir", ".test"]
config.excludes = ["Inputs", "python", "fuzz"]
config.test_source_root = os.path.dirname(__file__)
config.test_exec_root = lit_config.params.get("output") or tempfile.mkdtemp(prefix="tosa-opt-lit-")


def word(name):
    return rf"(?<![\w./=@'\"-]){name}(?![\w./:-])"


config.substitutions += [
    ("%AllChecked", "FileCheck " + shlex.quote(f"{config.test_source_root}/Inputs/all-checked.txt")),
    (word("tosa-opt"), f"{python} -m tosa_opt"),
    (word("tosa-run"), f"{python} -m tosa_opt.run"),
    (word("FileCheck"), f"{python} -m filecheck"),
    ("%python", python),
    # lit leaves these paths unquoted, and they may hold spaces.
    *[(rf"{path}\b", f"'{path}'") for path in ("%s", "%S", "%t")],
]
