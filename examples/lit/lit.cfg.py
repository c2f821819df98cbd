"""A lit suite of your own. Copy this folder, add .mlir files, and run `lit FOLDER`."""

import os
import shlex
import sys
import tempfile

import lit.formats

config = globals()["config"]
python = shlex.quote(sys.executable)

config.name = "my-tosa-tests"
config.test_format = lit.formats.ShTest()
config.suffixes = [".mlir"]
config.test_source_root = os.path.dirname(__file__)
config.test_exec_root = tempfile.mkdtemp()
config.substitutions += [
    (r"(?<!\S)tosa-opt(?!\S)", f"{python} -m tosa_opt"),
    (r"(?<!\S)FileCheck(?!\S)", f"{python} -m filecheck"),
    # lit leaves these paths unquoted, and they may hold spaces.
    *[(rf"{path}\b", f"'{path}'") for path in ("%s", "%S", "%t")],
]
