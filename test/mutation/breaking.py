"""Imports modules with a switch on each of their conditions, so that any one can be broken while they run."""

import ast
import operator
import re
import sys
from importlib.machinery import PathFinder, SourceFileLoader
from pathlib import Path
from typing import NamedTuple

_OFF_BY_ONE = {
    ast.Lt: ("<=", operator.lt, operator.le),
    ast.LtE: ("<", operator.le, operator.lt),
    ast.Gt: (">=", operator.gt, operator.ge),
    ast.GtE: (">", operator.ge, operator.gt),
}
_TRUTH = re.compile(r"\b(not|is|in|any|all|isinstance|is_\w+)\b|[<>=!]=| [<>] ")


class Mutant(NamedTuple):
    path: Path
    line: int
    name: str  # It has no line number, so that the list of harmless mutants outlasts edits elsewhere.


class Switches:
    """`reached` gathers the mutants that would have changed a condition's outcome; `broken` is the live one."""

    def __init__(self, paths):
        self.mutants, self.reached, self.broken = [], set(), None
        self._paths = paths
        sys.meta_path.insert(0, self)

    def force(self, number, forced, value):
        if bool(value) == forced:
            return value
        self.reached.add(number)
        return forced if number == self.broken else value

    def compare(self, number, kind, left, right):
        _, right_way, wrong_way = _OFF_BY_ONE[getattr(ast, kind)]
        return self.force(number, bool(wrong_way(left, right)), right_way(left, right))

    def find_spec(self, name, path, target=None):
        spec = PathFinder.find_spec(name, path)
        if spec is None or spec.origin is None or Path(spec.origin).resolve() not in self._paths:
            return None
        spec.loader = _Loader(name, spec.origin)
        spec.loader.switches = self
        return spec


class _Loader(SourceFileLoader):
    def exec_module(self, module):
        path = Path(self.path).resolve()
        tree = _Wiring(path, self.switches.mutants).visit(ast.parse(path.read_text()))
        module.__switches__ = self.switches
        exec(compile(ast.fix_missing_locations(tree), self.path, "exec"), vars(module))


class _Wiring(ast.NodeTransformer):
    """A part of an `and` or an `or` is dropped, any other condition is made true and false, and `<` becomes `<=`."""

    def __init__(self, path, mutants):
        self._path, self._mutants, self._function = path, mutants, None

    def visit_FunctionDef(self, node):
        if any(ast.unparse(each.annotation or each) == "Example" for each in node.args.args):
            return node
        outer, self._function = self._function, node
        node.body = [self.visit(statement) for statement in node.body]
        self._function = outer
        return node

    def visit_Assert(self, node):
        return node

    def visit_If(self, node):
        return self._with_conditions(node, "test")

    visit_IfExp = visit_If

    def visit_While(self, node):
        return self._with_conditions(node, "test")

    def visit_comprehension(self, node):
        return self._with_conditions(node, "ifs")

    def visit_Return(self, node):
        is_answer = self._function.returns and ast.unparse(self._function.returns) == "bool"
        return self._with_conditions(node, "value") if is_answer else self.generic_visit(node)

    def visit_BoolOp(self, node):
        if isinstance(node.op, ast.And) or _TRUTH.search(ast.unparse(node.values[-1])):
            return self._condition(node, ())
        default = self.visit(node.values.pop())  # as in `size or 1`, which is no condition
        self._condition(node, ()).values.append(default)
        return node

    def _with_conditions(self, node, field):
        held = getattr(node, field)
        setattr(node, field, [])
        self.generic_visit(node)
        wired = [self._condition(each, (True, False)) for each in (held if field == "ifs" else [held])]
        setattr(node, field, wired if field == "ifs" else wired[0])
        return node

    def _condition(self, node, outcomes):
        if self._function is None or isinstance(node, ast.Constant):
            return node
        if isinstance(node, ast.BoolOp):
            node.values = [self._condition(part, [isinstance(node.op, ast.And)]) for part in node.values]
            return node
        if isinstance(node, ast.UnaryOp) and isinstance(node.op, ast.Not):
            node.operand = self._condition(node.operand, [not outcome for outcome in outcomes])
            return node
        text, line, is_order = ast.unparse(node), node.lineno, _is_order(node)
        node = self.visit(node)
        if is_order:
            kind = type(node.ops[0])
            number = self._number(line, text, f"with {_OFF_BY_ONE[kind][0]}")
            node = _call("compare", [number, kind.__name__], node.left, *node.comparators)
        for outcome in outcomes:
            node = _call("force", [self._number(line, text, f"always {outcome}"), outcome], node)
        return node

    def _number(self, line, text, how):
        self._mutants.append(Mutant(self._path, line, f"{self._function.name}: {text}, {how}"))
        return len(self._mutants) - 1


def _is_order(node):
    """Whether it is one `<` or the like. A named limit is our own choice, and may as well be off by one."""
    if not isinstance(node, ast.Compare) or len(node.ops) > 1 or type(node.ops[0]) not in _OFF_BY_ONE:
        return False
    return not any(isinstance(each, ast.Name) and each.id.isupper() for each in ast.walk(node))


def _call(method, constants, *operands):
    function = ast.Attribute(ast.Name("__switches__", ast.Load()), method, ast.Load())
    return ast.Call(function, [*map(ast.Constant, constants), *operands], [])
