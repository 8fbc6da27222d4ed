"""Which line of a strategy cannot be compiled, and why, in its author's terms."""

import dis
import linecache
import re
from collections.abc import Callable
from typing import Any

from numba import types
from numba.core import ir

from sim.errors import StrategyError, did_you_mean
from sim.jit.scripting.script import Script
from sim.jit.scripting.views import View

Place = tuple[str, int]  # file and line

_OURS = re.compile(r"[/\\](numba|sim)[/\\]|^numba")


def _fault(script: Script, place: Place, why: str) -> StrategyError:
    linecache.checkcache(place[0])
    source = linecache.getline(*place).strip()
    where = "{}, line {}".format(*place) + f" (`{source}`)" * bool(source)
    return StrategyError(f"Strategy {script.name} cannot be compiled: {where}: {why}")


def _start_of(method: Callable[..., Any]) -> Place:
    return method.__code__.co_filename, method.__code__.co_firstlineno


def _statements(result: Any) -> list[Any]:
    return [each for block in result.type_annotation.blocks.values() for each in block.body]


def refuse_odd_return(script: Script, method: str, result: Any) -> None:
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
    view = script.methods[decision].__code__.co_varnames[1]
    own = script.memory.keys() | script.methods.keys()
    for method in script.methods.values():
        code, owner = method.__code__, ""
        for op in dis.get_instructions(code):
            name, why = op.argval, ""
            if op.opname in ("LOAD_ATTR", "LOAD_METHOD", "STORE_ATTR"):
                if owner == code.co_varnames[0] and name not in own:
                    why = f"self.{name} must be a plain method, or have a starting number in the "
                    why += f"class, as in `{name} = 0`."
                    why += did_you_mean(name, script.memory)
                elif owner == view and name not in offered:
                    why = f"a strategy cannot see {name}.{did_you_mean(name, offered)} "
                    why += f"It can see: {', '.join(offered)}."
                elif owner == view and op.opname == "STORE_ATTR":
                    why = f"a strategy may look at the {view}, but not change it."
            if why and op.positions and op.positions.lineno:
                return (code.co_filename, op.positions.lineno), why
            if op.opname.startswith("LOAD_FAST"):
                owner = str(name[-1] if isinstance(name, tuple) else name)
            elif op.opname != "COPY":  # `self.x += 1` copies self before it reads x
                owner = ""
    return None
