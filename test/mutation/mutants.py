"""Breaks each condition in the rules, one at a time, and lists the mutants that no test notices.

The tests are those of the rules near the given paths: their lit files, their part of test_rules.py, and the
tests of their folder. All run once, which shows the tests in which each mutant would change an outcome. Only
those then run with it, until one fails. mutmut leaves out decorated functions, and so every rule.

A survivor needs a case in test/python/guards, or a line in harmless/*.txt that says why it changes nothing.
The exit code is 1 if one has neither, if such a line is stale, or if under 90% of the mutants are killed.
"""

import argparse
import contextlib
import functools
import gc
import importlib
import io
import os
import resource
import signal
import sys
import tempfile
import time
from pathlib import Path

import pytest
from _pytest.runner import runtestprotocol
from breaking import Switches

ROOT = Path(__file__).resolve().parents[2]
RULES = ROOT / "passes/tosa_passes/rules"
LEAST_KILLED = 0.9
# A test has hung after this many seconds of CPU time, plus this many times what it takes with nothing broken.
HUNG_SECONDS, HUNG_FACTOR = 5, 3
FOLDER_TESTS = {"cures": ["cures"], "fitting": ["fitting", "stored", "strips"], "legal": ["legalize"]}
_KILLED, _SURVIVED = b"k", b"s"


class _NoSupervisor:
    stage = writes = staticmethod(lambda *words: None)
    catching_llvm_errors = contextlib.nullcontext


def run_lit_file(name):
    """What the RUN lines of a rule's lit file do, without starting a process."""
    from filecheck.matcher import Matcher
    from filecheck.options import parse_argv_options

    from tosa_opt.opt import command

    source = str(ROOT / f"test/Transforms/rules/{name}.mlir")
    flags = [source, f"--tosa-simplify=only={name}"]
    with tempfile.TemporaryDirectory() as folder:
        out = Path(folder, "out.mlir")
        assert not command(
            [*flags, f"--explain-rules={name}", "--verify-diagnostics", "-o", str(out)], _NoSupervisor()
        )
        out.write_text("".join(line for line in out.read_text().splitlines(True) if "tosa.const" not in line))
        assert not Matcher.from_opts(parse_argv_options(["FileCheck", source, f"--input-file={out}"])).run()
        assert not command([*flags, "--check-numerics=strict", "-o", str(out)], _NoSupervisor())


def module_at(path):
    return ".".join(path.relative_to(ROOT).with_suffix("").parts[1:]).removesuffix(".__init__")


def rules_near(path):
    """The rules in a file and in those that import it. If it has none, also those of the nearest folder."""
    from tosa_passes.rules.catalogue import all_rules

    homes = {name: Path(rule.function.__code__.co_filename).resolve() for name, rule in all_rules().items()}
    imports = f"from {module_at(path)} import "
    users = {name for name, home in homes.items() if imports in home.read_text()}
    for place in path, *path.parents:
        if found := {name for name, home in homes.items() if place in (home, home.parent)}:
            return found | users
    return set(homes)


class Trial:
    """A plug-in that takes over pytest's loop, once that has collected the tests."""

    def __init__(self, paths):
        self.paths, self.switches, self.survivors = paths, Switches(paths), None

    def pytest_runtestloop(self, session):
        for path in self.paths:
            importlib.import_module(module_at(path))
        names = set().union(*map(rules_near, self.paths))
        tests = {name: functools.partial(run_lit_file, name) for name in sorted(names)}
        for item in session.items:
            given = item.callspec.params if hasattr(item, "callspec") else {}
            if item.path.name != "test_rules.py" or given.get("name") in names:
                tests[item.nodeid] = functools.partial(self._run_item, item)
        reaching = {}
        for name, test in tests.items():
            self.switches.reached, start = set(), time.process_time()
            try:
                with contextlib.redirect_stderr(io.StringIO()):
                    test()
            except AssertionError:
                pytest.exit(f"{name} fails with nothing broken")
            for number in self.switches.reached:
                reaching.setdefault(number, []).append((time.process_time() - start, name))
        gc.collect()
        gc.freeze()
        self._tests = {
            number: [(tests[name], seconds) for seconds, name in sorted(found)]
            for number, found in reaching.items()
        }
        killed, waiting = set(), sorted(reaching)
        while waiting:
            verdicts = self._verdicts(waiting)
            # The mutant after those that have a verdict has crashed or hung, if there is one.
            killed.update(
                number for number, verdict in zip(waiting, verdicts + _KILLED) if verdict == ord(_KILLED)
            )
            del waiting[: len(verdicts) + 1]
        self.survivors = [each for number, each in enumerate(self.switches.mutants) if number not in killed]
        return True

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_makereport(self, item, call):
        """Describing a failure would take longer than the test."""
        return pytest.TestReport(
            item.nodeid, item.location, {}, "failed" if call.excinfo else "passed", None, call.when
        )

    @staticmethod
    def _run_item(item):
        assert not any(report.failed for report in runtestprotocol(item, log=False))

    def _verdicts(self, numbers):
        """A byte for each mutant, from one forked process, for as long as that lives."""
        reader, writer = os.pipe()
        if not (child := os.fork()):
            try:
                for descriptor in 1, 2:
                    os.dup2(os.open(os.devnull, os.O_WRONLY), descriptor)
                resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
                for number in numbers:
                    self.switches.broken = number
                    failing = next((test for test in self._tests[number] if not _passes(*test)), None)
                    # A failure counts only if it is the mutant's, and not left over from an earlier one.
                    self.switches.broken = None
                    os.write(writer, _KILLED if failing and _passes(*failing) else _SURVIVED)
            finally:
                os._exit(0)
        os.close(writer)
        with open(reader, "rb") as pipe:
            verdicts = pipe.read()
        os.waitpid(child, 0)
        return verdicts


def _passes(test, seconds):
    signal.setitimer(signal.ITIMER_PROF, HUNG_SECONDS + HUNG_FACTOR * seconds)
    try:
        test()
    except Exception:
        return False
    return True


def harmless():
    """Each line is `FILE FUNCTION: CONDITION, HOW`. The line after it, which is indented, gives the reason."""
    lines = [
        line
        for path in Path(__file__).parent.glob("harmless/*.txt")
        for line in path.read_text().splitlines()
    ]
    return {line for line in lines if line and not line.startswith((" ", "#"))}


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument(
        "paths", nargs="*", type=Path, default=[RULES], help="files or folders; by default rules/"
    )
    parser.add_argument(
        "--tests", nargs="+", default=[], metavar="TEST", help="more tests, as pytest names them"
    )
    args = parser.parse_args()
    paths = {
        file.resolve() for path in args.paths for file in ([path] if path.is_file() else path.rglob("*.py"))
    }
    trial = Trial(paths)
    flags = [
        "-qqs",
        "--tb=no",
        "--assert=plain",
        "-p",
        "no:cacheprovider",
        "-c",
        str(ROOT / "pyproject.toml"),
    ]
    names = ["rules"]
    for folder, own in FOLDER_TESTS.items():
        if any(RULES / folder in path.parents for path in paths):
            names += own
    tests = [str(ROOT / f"test/python/test_{name}.py") for name in names]
    pytest.main([*flags, *tests, *args.tests], plugins=[trial])
    if trial.survivors is None:
        return 2
    labels = {path: os.path.relpath(path, RULES) for path in paths}
    found, known = {f"{labels[each.path]} {each.name}": each for each in trial.survivors}, harmless()
    faults = [
        f"{key}  (line {each.line})"
        for key, each in sorted(found.items(), key=lambda pair: pair[1])
        if key not in known
    ]
    faults += [
        f"no longer a survivor: {key}"
        for key in sorted(known - set(found))
        if key.split()[0] in labels.values()
    ]
    count = len(trial.switches.mutants)
    killed = count - len(trial.survivors)
    print(*faults, f"{killed} of {count} mutants killed ({killed / max(count, 1):.1%})", sep="\n")
    return bool(faults) or killed < LEAST_KILLED * count


if __name__ == "__main__":
    sys.exit(main())
