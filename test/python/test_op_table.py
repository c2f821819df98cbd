"""The manual's table of ops is that of the classes. Run this file to write it anew."""

import re
from pathlib import Path

from tosa_ir import ops
from tosa_ir.ops.emit import SPECS

MANUAL = Path(__file__).parents[2] / "docs/rules.md"
HEAD = "| Classes in `ops` | Families | Operands | Attributes |\n|---|---|---|---|\n"
FAMILIES = ["Elementwise", "Unary", "Binary", "Reduction", "Convolution", "Pool", "View", "Constant"]


def table():
    rows = {}
    for kind in SPECS.values():
        families = [name for name in FAMILIES if issubclass(kind, getattr(ops, name))]
        members = tuple(map(tuple, (families, kind.operand_names, kind.attribute_names)))
        rows.setdefault(members, []).append(kind.__name__)
    cells = sorted([sorted(names), *members] for members, names in rows.items())
    return HEAD + "".join(
        "| " + " | ".join(", ".join(f"`{name}`" for name in cell) for cell in row) + " |\n" for row in cells
    )


def with_new_table(text):
    return re.sub(re.escape(HEAD) + r"(\|.*\n)*", table(), text)


def test_the_table_is_current():
    text = MANUAL.read_text()
    assert HEAD in text and text == with_new_table(text), f"run: python {__file__}"


if __name__ == "__main__":
    MANUAL.write_text(with_new_table(MANUAL.read_text()))
