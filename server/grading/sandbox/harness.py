"""Loads a reply's code and calls its function. It does not know what the function should return."""

import ast
import builtins
import difflib
import importlib
import json
import random
import sys
import time
import traceback
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from types import ModuleType
from typing import Any

Function = ast.FunctionDef
DEFINITIONS = (ast.FunctionDef, ast.ClassDef)
IMPORTS = (ast.Import, ast.ImportFrom)
FILE = "reply.py"

# Real packages that the sandbox lacks. Any other unknown module is the model's invention.
ABSENT = {"numpy", "pandas", "scipy", "sympy", "sortedcontainers", "networkx", "dateutil", "regex", "mpmath"}

# What is imported here is in the snapshot, and costs a program nothing.
for module in ("bisect", "dataclasses", "datetime", "fractions", "heapq", "statistics", "string"):
    importlib.import_module(module)
random.seed(0)
# Programs use it for infinity, and it is 2**31 - 1 in WebAssembly.
sys.maxsize = 2**63 - 1
sys.set_int_max_str_digits(0)
# So that a program which waits for ever uses up its processor time.
time.sleep = lambda _: None


def parse(blocks: list[str]) -> list[list[ast.stmt]]:
    """A draft that does not parse is passed over, but the last block with a function must parse."""
    last = max((index for index, block in enumerate(blocks) if "def " in block), default=len(blocks) - 1)
    parsed = []
    for index, block in enumerate(blocks):
        try:
            parsed.append(ast.parse(block, FILE).body)
        except SyntaxError:
            if index == last:
                raise
    return parsed


def names_in(node: ast.AST) -> set[str]:
    return {child.id for child in ast.walk(node) if isinstance(child, ast.Name)}


def as_function(statement: ast.stmt) -> Function | None:
    match statement:
        case ast.FunctionDef():
            return statement
        case ast.Assign(targets=[ast.Name(id=name)], value=ast.Lambda(args=args, body=body)):
            return Function(name=name, args=args, body=[ast.Return(body)], decorator_list=[])
    return None


def defines(statement: ast.stmt) -> bool:
    return isinstance(statement, DEFINITIONS) or as_function(statement) is not None


def globals_read(definition: ast.stmt) -> set[str]:
    nodes = list(ast.walk(definition))
    local = {node.arg for node in nodes if isinstance(node, ast.arg)}
    local |= {node.id for node in nodes if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)}
    declared = {name for node in nodes if isinstance(node, ast.Global) for name in node.names}
    return names_in(definition) - local | declared


def without_examples(blocks: list[list[ast.stmt]]) -> list[ast.stmt]:
    """Keeps imports, definitions, and the statements that set up the globals which those use."""
    statements = [statement for block in blocks for statement in block]
    definitions = [statement for statement in statements if defines(statement)]
    callables = {getattr(as_function(definition) or definition, "name", "") for definition in definitions}
    needed = set().union(*map(globals_read, definitions)) - callables - set(dir(builtins))
    kept = []
    for block in blocks:
        end = max((index for index, statement in enumerate(block) if defines(statement)), default=-1)
        for index, statement in enumerate(block):
            names = names_in(statement)
            is_example = "__name__" in names or (index > end and not names & needed)
            if isinstance(statement, IMPORTS) or defines(statement) or not is_example:
                kept.append(statement)
    return kept


def accepts(function: Function, count: int, is_method: bool) -> bool:
    arguments = function.args
    names = [argument.arg for argument in arguments.posonlyargs + arguments.args]
    most = len(names) - (is_method and names[:1] in (["self"], ["cls"]))
    return most - len(arguments.defaults) <= count and (count <= most or arguments.vararg is not None)


def called_by(function: Function) -> set[str]:
    methods = {node.attr for node in ast.walk(function) if isinstance(node, ast.Attribute)}
    return (names_in(function) | methods) - {function.name}


def choose(statements: list[ast.stmt], name: str, count: int) -> tuple[str | None, str] | None:
    """The class and the name of the function to test. It is chosen by its form, never by trying the tests."""
    found: list[tuple[str | None, Function]] = []
    for statement in statements:
        owner = statement.name if isinstance(statement, ast.ClassDef) else None
        members = statement.body if isinstance(statement, ast.ClassDef) else [statement]
        functions = filter(None, map(as_function, members))
        found += [(owner, function) for function in functions if not function.name.startswith("__")]
    fitting = [(owner, function) for owner, function in found if accepts(function, count, owner is not None)]
    giving = [f for _, f in fitting if any(isinstance(n, ast.Return) and n.value for n in ast.walk(f))]
    helpers = set().union(*map(called_by, giving))

    def rank(candidate: tuple[str | None, Function]) -> tuple[bool, bool, bool, float]:
        function = candidate[1]
        likeness = difflib.SequenceMatcher(None, function.name.lower(), name.lower()).ratio()
        is_main = function.name not in helpers
        return function.name == name, function in giving, is_main, likeness if likeness > 0.6 else 0

    best = max(reversed(fitting or found), key=rank, default=None)
    return best and (best[0], best[1].name)


def plain(value: object) -> object:
    if isinstance(value, (deque, Sequence)) and not isinstance(value, (bytes, bytearray)):
        return list(value)
    if hasattr(value, "__float__"):
        return float(value)
    raise TypeError


def encode(value: object) -> str:
    try:
        return event("returned", json.dumps(value, default=plain, allow_nan=False, ensure_ascii=False))
    except (TypeError, ValueError):
        return event("other", repr(value)[:300])


def event(kind: str, text: str) -> str:
    return json.dumps({"kind": kind, "text": text})


def lack(error: BaseException) -> str | None:
    """Why the error is the sandbox's and not the program's, if it is."""
    if isinstance(error, ModuleNotFoundError):
        package = (error.name or "").partition(".")[0]
        is_real = package in ABSENT or (package in sys.stdlib_module_names and package not in sys.modules)
        return f"the sandbox has no {package}" if is_real else None
    if isinstance(error, OverflowError) and any(word in str(error) for word in ("ssize_t", "index-sized")):
        return "it needs a length past the sandbox's 32 bits"
    return None


def explain(error: BaseException) -> str:
    if why := lack(error):
        return event("unsupported", why)
    return event("raised", traceback.format_exception_only(error)[-1].strip()[:300])


def load(statements: list[ast.stmt], namespace: dict[str, Any]) -> list[BaseException]:
    """A statement that fails may belong to an example, so it counts only if the function misses a name."""
    errors = []
    for statement in statements:
        try:
            exec(compile(ast.Module([statement], []), FILE, "exec"), namespace)
        except BaseException as error:
            errors.append(error)
    return errors


def run(text: str) -> Iterator[str]:
    request = json.loads(text)
    program = sys.modules["reply"] = ModuleType("reply")
    namespace = vars(program)
    try:
        exec(request["prelude"], namespace)
        tests = [json.loads(arguments) for arguments in request["inputs"]]
    except Exception as error:
        yield event("unsupported", f"the task's prelude or tests are broken ({error})")
        return
    errors: list[BaseException] = []
    try:
        statements = without_examples(parse(request["blocks"]))
        errors = load(statements, namespace)
        chosen = choose(statements, request["name"], len(tests[0]))
        if not chosen:
            raise NameError("the code defines no function")
        owner, name = chosen
        for arguments in tests:
            function: Callable[..., object] = eval(f"{owner}().{name}" if owner else name, namespace)
            yield encode(function(*arguments))
    except GeneratorExit:
        raise
    except BaseException as error:
        causes = [*filter(lack, errors), *errors] if isinstance(error, NameError) else []
        yield explain([*causes, error][0])
