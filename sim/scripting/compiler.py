"""Compile a script's decisions, or say which line cannot be compiled and why."""

import linecache
import re
import threading
import warnings
from typing import Any

import numba
from numba import types
from numba.core import ir
from numba.core.datamodel import models
from numba.extending import overload_method, register_model

from sim.compiling import cached
from sim.errors import StrategyError, did_you_mean
from sim.scripting.dependencies import rebuilt
from sim.scripting.script import Script
from sim.scripting.views import View, ViewType, for_any_types

_compiled: dict[tuple[str, str], Any] = {}  # also keeps the machine code alive
_one_at_a_time = threading.Lock()


def address_of(script: Script | None, method: str, view: ViewType, shown: type[View]) -> int:
    """Where the compiled method is; 0 if the script has none."""
    if script is None or method not in script.methods:
        return 0
    with _one_at_a_time:
        key = (script.code_key, method)
        if key not in _compiled:
            _compiled[key] = _compile(script, method, view, shown)
        result = _compiled[key]
        return int(result.library.get_pointer_to_function(result.fndesc.llvm_func_name))


def _compile(script: Script, method: str, view: ViewType, shown: type[View]) -> Any:
    function = script.methods[method]
    memory = numba.from_dtype(script.fresh_memory.dtype)
    if function.__module__.startswith("strategies.") and not _called_methods(script):
        # Ours are covered by the hash of the sources. Users' are compiled afresh in every run.
        ours = cached(_jit(function, _nrt=False), allocates=False)
        ours.compile(types.int64(memory, view))
        return ours.overloads[memory, view]
    arguments = (_with_methods(memory, script), view)
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            result = _typed(function, arguments, None)
            _check(script, method, result)
            if result.signature.return_type != types.int64:
                result = _typed(function, arguments, types.int64)
    except StrategyError:
        raise
    except Exception as error:  # numba raises many kinds, not all of them its own
        raise StrategyError(_explain(script, function, error, shown)) from None
    return result


def _jit(function: Any, **options: bool) -> Any:
    unwrapped = {"no_cpython_wrapper": True, "no_cfunc_wrapper": True}
    return numba.njit(boundscheck=True, **unwrapped, **options)(function)


def _typed(function: Any, arguments: tuple[Any, ...], returns: Any) -> Any:
    dispatcher = rebuilt(function, _jit)
    dispatcher.compile(returns(*arguments) if returns else arguments)
    return dispatcher.overloads[arguments]


def _called_methods(script: Script) -> list[str]:
    named = {name for method in script.methods.values() for name in method.__code__.co_names}
    return sorted(named & script.methods.keys())


def _with_methods(memory: Any, script: Script) -> Any:
    """The type of `self`: the memory record, with the strategy's other methods attached."""
    self_type: Any = type("Self", (types.Record,), {})
    register_model(self_type)(models.RecordModel)
    for name in _called_methods(script):
        plain = rebuilt(script.methods[name], _jit).py_func
        overload_method(self_type, name, strict=False, jit_options={"boundscheck": True})(
            for_any_types(plain)
        )
    fields = [
        (name, {"type": memory.typeof(name), "offset": memory.offset(name)})
        for name in memory.fields
    ]
    return self_type(fields, memory.size, memory.aligned)


def _check(script: Script, method: str, result: Any) -> None:
    """Refuse what the compiler would round without a word."""
    code = script.methods[method].__code__
    returns = result.signature.return_type
    if not isinstance(returns, types.Integer | types.Boolean):
        what = "nothing" if isinstance(returns, types.NoneType | types.Optional) else returns
        raise StrategyError(
            f"Strategy {script.name} cannot be compiled: {_place(code.co_filename, code.co_firstlineno)} "
            f"can return {what}. Every path through {method} must return a decision."
        )
    typed = result.type_annotation
    for statement in (s for block in typed.blocks.values() for s in block.body):
        if isinstance(statement, ir.SetAttr | ir.SetItem | ir.StaticSetItem):
            owner = typed.typemap[statement.target.name]
            if isinstance(owner, types.Record):
                slot = owner.typeof(getattr(statement, "attr", None) or statement.index)
            else:
                slot = getattr(owner, "dtype", None)
            stored = typed.typemap[statement.value.name]
            if isinstance(stored, types.Float) and isinstance(slot, types.Integer | types.Boolean):
                raise StrategyError(
                    f"Strategy {script.name} cannot be compiled: "
                    f"{_place(statement.loc.filename, statement.loc.line)} stores a fraction in "
                    "memory that holds whole numbers. Start that memory at 0.0 rather than 0."
                )


def _place(file: str, line: int) -> str:
    linecache.checkcache(file)
    source = linecache.getline(file, line).strip()
    return f"{file}, line {line}" + (f" (`{source}`)" if source else "")


def _explain(script: Script, function: Any, error: Exception, shown: type[View]) -> str:
    text = re.sub(r"\x1b\[[0-9;]*m", "", str(error))
    places = re.findall(r'File "([^"]+)", line (\d+)|at (\S+\.py) \((\d+)\)', text)
    found = [(a or c, int(b or d)) for a, b, c, d in places]
    own = [place for place in found if not re.search(r"numba|scripting|/sim/", place[0])]
    code = function.__code__
    line = getattr(getattr(error, "loc", None), "line", None) or code.co_firstlineno
    return (
        f"Strategy {script.name} cannot be compiled: "
        f"{_place(*(own[0] if own else (code.co_filename, line)))}: {_reason(script, text, shown)} "
        "Strategies work with numbers, loops, lists of numbers and plain helper functions."
    )


def _reason(script: Script, text: str, shown: type[View]) -> str:
    offered = [name for name in dir(shown) if not name.startswith("_")]
    view = shown.__name__
    if found := re.search(rf"Unknown attribute '(\w+)' of type {view}", text):
        return (
            f"a strategy cannot see {found[1]}.{did_you_mean(found[1], offered)} "
            f"It can see: {', '.join(offered)}."
        )
    if re.search(rf"(setattr|Cannot resolve setattr).*{view}", text):
        return f"a strategy may look at the {view.lower()} but not change it."
    if found := re.search(
        r"Field '(\w+)' was not found|Unknown attribute '(\w+)' of type Rec", text
    ):
        name = found[1] or found[2]
        return (
            f"self.{name} needs a starting number in the class, such as `{name} = 0`."
            f"{did_you_mean(name, script.memory)}"
        )
    lines = (line.strip() for line in text.splitlines())
    plain = next((line for line in lines if line and not line.startswith("Failed in")), "")
    return plain[:300].rstrip(".:") + "."
