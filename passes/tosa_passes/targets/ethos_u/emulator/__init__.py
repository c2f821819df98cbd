"""Runs the commands that Vela writes for an Ethos-U55, U65 or U85. docs/emulator.md says what it cannot see.

`commands` reads the binary stream into operations, and `operation` says what their registers mean. For each
one, `npu` calls an engine (`windows`, `elementwise`, `dma`), and passes what it computed through `output`.
"""

from tosa_passes.targets.ethos_u.emulator.commands import CommandError, NotModelled
from tosa_passes.targets.ethos_u.emulator.npu import Npu
from tosa_passes.targets.ethos_u.emulator.program import Emulator, Placed, Program
from tosa_passes.targets.ethos_u.emulator.work import Work, work_of

__all__ = ["CommandError", "Emulator", "NotModelled", "Npu", "Placed", "Program", "Work", "work_of"]
