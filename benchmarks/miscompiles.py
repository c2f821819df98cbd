"""Vela's commands against the interpreter, on random graphs and on what the NPU rules make of their examples.

The eleven NPUs take turns. It exits 1 if a graph differs that holds none of Vela's known faults.
"""

import argparse
import contextlib
import itertools
import sys
from collections import Counter
from pathlib import Path

from measure import table
from tosa_passes.rules.catalogue import proposals
from tosa_passes.targets.ethos_u.vela import ACCELERATORS
from tosa_passes.targets.lookup import find_target

sys.path.append(str(Path(__file__).resolve().parents[1] / "test/python"))

from int8_graphs import int8_graph
from vela_faults import FAULTS, rewritten_example, verdict


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--graphs", type=int, default=1000)
    parser.add_argument("--seeds", type=int, default=11, help="for each example of a rule")
    options = parser.parse_args()
    sets = {
        "random graphs": ((f"graph {seed}", int8_graph(seed)) for seed in range(options.graphs)),
        "rules' results": (
            (f"{rule.name}, seed {seed}", rewritten_example(rule, maker, seed))
            for rule in proposals()
            for maker, seed in itertools.product(rule.examples, range(options.seeds))
        ),
    }
    counts = {name: Counter[str]() for name in sets}
    with contextlib.ExitStack() as stack:
        targets = [stack.enter_context(contextlib.closing(find_target(name))) for name in ACCELERATORS]
        for name, cases in sets.items():
            for (case, graph), target in zip(cases, itertools.cycle(targets)):
                counts[name][found := verdict(target, *graph)] += 1
                if found not in ("right", "refused"):
                    print(f"{case}, on {target.name}: {found}", file=sys.stderr)
    verdicts = ["right", "refused", *FAULTS, "not checked", "wrong"]
    table(["Verdict", *sets], ([found, *(count[found] for count in counts.values())] for found in verdicts))
    return any(count["wrong"] for count in counts.values())


if __name__ == "__main__":
    sys.exit(main())
