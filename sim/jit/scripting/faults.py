"""Which line of a strategy cannot be compiled, and why, in its author's terms."""

import dis
import graphlib
import linecache
import re
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from numba import types
from numba.core import ir

from sim.errors import StrategyError, did_you_mean
from sim.jit.scripting.dependencies import helpers_of
from sim.jit.scripting.script import Script
from sim.jit.scripting.views import View

Place = tuple[str, int]  # file and line

_OURS = re.compile(r"[/\\](numba|sim)[/\\]|^numba")


class _AttributeUse(NamedTuple):
    owner: str  # the local variable before the dot
    name: str
    stores: bool
    place: Place


def _fault(script: Script, place: Place, why: str) -> StrategyError:
    linecache.checkcache(place[0])
    source = linecache.getline(*place).strip()
    where = "{}, line {}".format(*place)
    if source:
        where += f" (`{source}`)"
    return StrategyError(f"Strategy {script.name} cannot be compiled: {where}: {why}")


def _start_of(method: Callable[..., Any]) -> Place:
    return method.__code__.co_filename, method.__code__.co_firstlineno


def _statements(result: Any) -> list[Any]:
    return [each for block in result.type_annotation.blocks.values() for each in block.body]


def refuse_recursion(script: Script) -> None:
    """Compiled code has no limit on depth, so a call too many would crash without a word."""
    calls: dict[Callable[..., Any], list[Callable[..., Any]]] = {}
    pending = list(script.methods.values())
    for function in pending:
        calls[function] = [*helpers_of(function), *_methods_called(script, function)]
        pending += [called for called in calls[function] if called not in pending]
    try:
        graphlib.TopologicalSorter(calls).prepare()
    except graphlib.CycleError as error:
        first, *others, _ = error.args[1]
        why = f"{first.__name__} calls itself"
        if others:
            why += f" through {', '.join(other.__name__ for other in reversed(others))}"
        why += ". A strategy cannot use recursion, so write it as a loop."
        raise _fault(script, _start_of(first), why) from None


def _methods_called(script: Script, function: Callable[..., Any]) -> list[Callable[..., Any]]:
    if function not in script.methods.values():
        return []
    own = (use for use in _attribute_uses(function) if use.owner == _argument(function, 0))
    return [script.methods[use.name] for use in own if use.name in script.methods]


def refuse_odd_return(script: Script, method: str, result: Any) -> None:
    """Refuse a decision that can return anything but a whole number, True or False."""
    returns = result.signature.return_type
    ever_returns = any(isinstance(statement, ir.Return) for statement in _statements(result))
    if ever_returns and not isinstance(returns, types.Integer | types.Boolean):
        what = "nothing" if isinstance(returns, types.NoneType | types.Optional) else returns
        why = f"it can return {what}. Every path through {method} must return a decision."
        raise _fault(script, _start_of(script.methods[method]), why)


def refuse_rounding(script: Script, result: Any) -> None:
    """Refuse to store what the compiler would cut down to fit, without a word."""
    kinds = result.type_annotation.typemap
    for statement in _statements(result):
        if not isinstance(statement, ir.SetAttr | ir.SetItem | ir.StaticSetItem):
            continue
        owner, stored = kinds[statement.target.name], kinds[statement.value.name]
        slot = getattr(owner, "dtype", None)
        if isinstance(owner, types.Record):
            slot = owner.typeof(getattr(statement, "attr", None) or statement.index)
        place = statement.loc.filename, statement.loc.line
        if isinstance(stored, types.Float) and isinstance(slot, types.Integer | types.Boolean):
            why = "it stores a fraction among whole numbers. Start that memory at 0.0, not 0."
            raise _fault(script, place, why)
        if isinstance(stored, types.Integer) and isinstance(slot, types.Boolean):
            why = "it stores a number where True or False is kept. Start that memory at 0."
            raise _fault(script, place, why)


def explained(script: Script, method: str, error: Exception, shown: type[View]) -> StrategyError:
    """The compiler's `error` in `method`, which was given a view of the class `shown`."""
    if misuse := _misused_attribute(script, method, shown):
        return _fault(script, *misuse)
    text = re.sub(r"\x1b\[[0-9;]*m", "", str(error))
    cited = re.findall(r'File "([^"]+)", line (\d+)|at (\S+\.py) \((\d+)\)', text)
    places = [(a or c, int(b or d)) for a, b, c, d in cited if not _OURS.search(a or c)]
    lines = (line.strip() for line in text.splitlines())
    reason = next((line for line in lines if line and not line.startswith("Failed in")), "")
    return _fault(
        script,
        places[0] if places else _start_of(script.methods[method]),
        f"{reason[:300].rstrip('.:')}. Strategies work with numbers, loops, items of lists, and "
        "plain functions and methods (without super).",
    )


def _misused_attribute(
    script: Script, decision: str, shown: type[View]
) -> tuple[Place, str] | None:
    """The commonest faults, found in the bytecode, since numba gives no line for them."""
    offered = [name for name in dir(shown) if not name.startswith("_")]
    view = _argument(script.methods[decision], 1)
    own = script.memory.keys() | script.methods.keys()
    for method in script.methods.values():
        for owner, name, stores, place in _attribute_uses(method):
            if owner == _argument(method, 0) and name not in own:
                return place, (
                    f"self.{name} must be a plain method, or have a starting number in the class, "
                    f"as in `{name} = 0`.{did_you_mean(name, script.memory)}"
                )
            if owner == view and name not in offered:
                return place, (
                    f"a strategy cannot see {name}.{did_you_mean(name, offered)} "
                    f"It can see: {', '.join(offered)}."
                )
            if owner == view and stores:
                return place, f"a strategy may look at the {view}, but not change it."
    return None


def _argument(function: Callable[..., Any], position: int) -> str:
    return function.__code__.co_varnames[position]


def _attribute_uses(function: Callable[..., Any]) -> Iterator[_AttributeUse]:
    """Each `owner.name` in the function's bytecode, where the owner is a local variable."""
    code, owner = function.__code__, ""
    for op in dis.get_instructions(code):
        line = op.positions.lineno if op.positions else None
        if owner and line and op.opname in ("LOAD_ATTR", "LOAD_METHOD", "STORE_ATTR"):
            stores = op.opname == "STORE_ATTR"
            yield _AttributeUse(owner, op.argval, stores, (code.co_filename, line))
        if op.opname.startswith("LOAD_FAST"):
            owner = str(op.argval[-1] if isinstance(op.argval, tuple) else op.argval)
        elif op.opname != "COPY":  # `self.x += 1` copies self before it reads x
            owner = ""
