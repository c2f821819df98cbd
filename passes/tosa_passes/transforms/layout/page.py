"""A report as one HTML page, which needs no other file and runs no script."""

from __future__ import annotations

import html
from collections.abc import Callable, Sequence

from tosa_passes.targets.report import OpFigures, TargetReport, kib

_STYLE = """
:root { color-scheme: light dark; --before: #8a94a3; --after: #1f77c8; --line: #8885; }
body { font: 15px/1.5 system-ui, sans-serif; max-width: 62rem; margin: 2rem auto; padding: 0 1rem; }
h2 { font-size: 1.1rem; margin: 2rem 0 0; }
p, figcaption { margin: .2rem 0; }
figure { margin: .6rem 0; }
svg { display: block; width: 100%; height: 7rem; border: solid var(--line); border-width: 0 0 1px 1px; }
.before { --bar: var(--before); } .after { --bar: var(--after); }
rect { fill: var(--bar); stroke: var(--bar); stroke-width: .5; vector-effect: non-scaling-stroke; }
g:hover rect { --bar: #e8710a; } rect.column { fill: transparent; stroke: none; }
pre { overflow-x: auto; white-space: pre-wrap; overflow-wrap: anywhere; }
"""


def page(text: str, target: TargetReport | None) -> str:
    """`text` is the report as a terminal shows it."""
    title = html.escape(f"tosa-opt: {target.target}" if target else "tosa-opt")
    charts = []
    if target:
        sram = target.before.sram, target.after.sram
        charts += _charts("SRAM in use", target, lambda op: op.sram, sram, lambda size: kib(int(size)))
        costs = target.before.cost, target.after.cost
        charts += _charts(target.unit[:1].upper() + target.unit[1:], target, lambda op: op.cost, costs, _cost)
    return "\n".join(
        [
            '<!doctype html>\n<html lang="en">\n<meta charset="utf-8">',
            '<meta name="viewport" content="width=device-width, initial-scale=1">',
            f"<title>{title}</title>\n<style>{_STYLE}</style>\n<h1>{title}</h1>",
            *["<p>Each bar is an op, in the order in which they run. Point at one to see which.</p>"]
            * bool(charts),
            *charts,
            f"<h2>The report</h2>\n<pre>{html.escape(text)}</pre>\n</html>",
        ]
    )


def _charts(
    heading: str,
    target: TargetReport,
    figure: Callable[[OpFigures], float],
    totals: Sequence[float],
    shown: Callable[[float], str],
) -> list[str]:
    """Before and after, at one scale; nothing if the target has not given this figure for single ops."""
    sides = {"before": target.ops_before, "after": target.ops_after}
    if not (top := max((figure(op) for ops in sides.values() for op in ops), default=0)):
        return []
    lines = [f"<h2>{html.escape(heading)}: {shown(totals[0])} &rarr; {shown(totals[1])}</h2>"]
    for side, ops in sides.items():
        most = max(ops, key=figure, default=None)
        caption = f"<b>{side.title()}:</b> {len(ops):,} ops"
        caption += f"; the highest bar is {_described(most, shown(figure(most)))}" if most else ""
        lines.append(f'<figure class="{side}"><figcaption>{caption}</figcaption>')
        lines.append(f'<svg viewBox="0 0 {max(len(ops), 1)} 100" preserveAspectRatio="none" role="img">')
        for place, op in enumerate(ops):
            height = 100 * figure(op) / top
            lines.append(
                f"<g><title>{_described(op, shown(figure(op)))}</title>"
                f'<rect class="column" x="{place}" width="1" height="100"/>'
                f'<rect x="{place + 0.1}" y="{100 - height:.2f}" width="0.8" height="{height:.2f}"/></g>'
            )
        lines.append("</svg></figure>")
    return lines


def _described(op: OpFigures, figure: str) -> str:
    return html.escape(f"{figure}, at {op.location}: {op.op} to {op.type}")


def _cost(cost: float) -> str:
    return f"{cost:,.0f}" if cost >= 100 else f"{cost:.3g}"
