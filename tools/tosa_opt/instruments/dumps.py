"""The `--mlir-print-ir-*` flags."""

from __future__ import annotations

import contextlib
from collections.abc import Callable, Iterator, Sequence
from types import SimpleNamespace

from tosa_ir.bindings import Operation
from tosa_ir.errors import TosaError
from tosa_opt.flags import OptFlags
from tosa_opt.output import print_flags


class Dumps:
    def __init__(self, flags: OptFlags, say: Callable[[str], None]) -> None:
        self._flags, self._say = flags, say

    @contextlib.contextmanager
    def around(
        self, name: str, targets: Callable[[], Sequence[Operation]], is_pass: bool = True
    ) -> Iterator[None]:
        """Wraps a pass or a stage. `targets` gives the ops that it runs on, and is called only if need be."""
        flags = self._flags
        if flags.mlir_print_ir_before_all or name in flags.mlir_print_ir_before:
            self._dump("Before {}", name, targets())
        is_named = flags.mlir_print_ir_after_all or name in flags.mlir_print_ir_after
        is_wanted = is_named and not flags.mlir_print_ir_after_failure
        compares = is_wanted and flags.mlir_print_ir_after_change
        unchanged = set(map(_fingerprint, targets())) if compares else set()
        try:
            yield
        except TosaError:
            if is_pass and (is_named or flags.mlir_print_ir_after_failure):
                self._dump("After {} Failed", name, targets(), may_be_broken=True)
            raise
        if is_wanted:
            self._dump(
                "After {}", name, [op for op in targets() if not (compares and _fingerprint(op) in unchanged)]
            )

    def _dump(self, when: str, name: str, ops: Sequence[Operation], may_be_broken: bool = False) -> None:
        title = f"IR Dump {when.format(name.title().replace('-', ''))} ({name})"
        assumed = self._flags.mlir_print_assume_verified and not may_be_broken
        for op in ops:
            scope = ""
            if self._flags.mlir_print_ir_module_scope:
                symbol = f": @{str(op.attributes['sym_name'])[1:-1]}" if "sym_name" in op.attributes else ""
                scope = f" ('{op.name}' operation{symbol})"
                while op.parent is not None:
                    op = op.parent
            text = str(op.get_asm(assume_verified=assumed, **print_flags(self._flags))).rstrip("\n")
            self._say(f"// -----// {title}{scope} //----- //\n{text}\n")


def _fingerprint(op: Operation) -> bytes:
    """Of the bytecode, which has the weights whatever the printing flags leave out."""
    import hashlib  # Slow to import, and few runs need it.

    digest = hashlib.sha256()
    op.write_bytecode(SimpleNamespace(write=digest.update))
    return digest.digest()
