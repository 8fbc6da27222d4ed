"""Compile a script's decisions, stop its endless loops, and explain what cannot be compiled."""

import ctypes
import dis
import graphlib
import linecache
import re
import threading
import time
import warnings
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, NamedTuple

import numba
from llvmlite import ir as llvm
from numba import types
from numba.core import cgutils, ir
from numba.core.analysis import compute_cfg_from_blocks
from numba.core.compiler import Compiler, DefaultPassBuilder
from numba.core.compiler_machinery import FunctionPass, register_pass
from numba.core.datamodel import models
from numba.core.untyped_passes import InlineClosureLikes
from numba.extending import intrinsic, overload_method, register_model

from sim.errors import StrategyError, did_you_mean
from sim.jit.compiling import cached
from sim.jit.script import Script, View, ViewType, for_any_types, helpers_of, rebuilt

MOST_SECONDS = 5  # of the processor's time, in one loop of one decision
LAPS_A_LOOK = 2**16  # between looks at the clock, so that an ordinary loop never takes one

_WHOLE, _REAL = llvm.IntType(64), llvm.DoubleType()
_clock = ctypes.CFUNCTYPE(ctypes.c_double)(time.thread_time)


@register_pass(mutates_CFG=False, analysis_only=False)
class WatchLoops(FunctionPass):
    """Puts a lap counter at the head of every loop."""

    _name = "watch_loops"

    def __init__(self) -> None:  # numba declares it abstract
        super().__init__()

    def run_pass(self, state: Any) -> bool:
        blocks = state.func_ir.blocks
        heads = [blocks[label] for label in compute_cfg_from_blocks(blocks).loops()]
        for head in heads:
            place = head.loc
            counter, nothing = head.scope.make_temp(place), head.scope.make_temp(place)
            count_lap = _lap_counter(f"{place.filename}, line {place.line}")
            head.body[:0] = [
                ir.Assign(ir.Global("count_lap", count_lap, place), counter, place),
                ir.Assign(ir.Expr.call(counter, (), (), place), nothing, place),
            ]
        state.typingctx.refresh()  # so that it knows the new counters
        return bool(heads)


def _lap_counter(place: str) -> Any:
    why = f"the loop at {place} was still going after {MOST_SECONDS} seconds"

    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        # Both are zeroed when the function begins, and not when the loop does.
        laps_at = cgutils.alloca_once(builder, _WHOLE)
        begun_at = cgutils.alloca_once(builder, _REAL)
        laps = builder.add(builder.load(laps_at), _WHOLE(1))
        builder.store(laps, laps_at)
        look = builder.icmp_unsigned("==", builder.urem(laps, _WHOLE(LAPS_A_LOOK)), _WHOLE(0))
        with cgutils.if_unlikely(builder, look):
            address = _WHOLE(ctypes.cast(_clock, ctypes.c_void_p).value)
            clock = builder.inttoptr(address, llvm.FunctionType(_REAL, []).as_pointer())
            now = builder.call(clock, [])
            with builder.if_then(builder.icmp_unsigned("==", laps, _WHOLE(LAPS_A_LOOK))):
                builder.store(now, begun_at)
            spent = builder.fsub(now, builder.load(begun_at))
            with builder.if_then(builder.fcmp_ordered(">", spent, _REAL(MOST_SECONDS))):
                context.call_conv.return_user_exc(builder, TimeoutError, (why,))
        return context.get_dummy_value()

    @intrinsic
    def count_lap(_: Any) -> Any:
        return types.none(), build

    return count_lap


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
    refuse_recursion(script)
    careful = _careful_compiler(script)
    arguments = (_with_methods(memory, script, careful), view)
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            result = _typed(function, careful, arguments, None)
            refuse_odd_return(script, method, result)
            if result.signature.return_type != types.int64:
                result = _typed(function, careful, arguments, types.int64)
    except StrategyError:
        raise
    except Exception as error:  # numba raises many kinds, not all of them its own
        raise explained(script, method, error, shown) from None
    return result


def _careful_compiler(script: Script) -> type:
    """Checks every function of the script, helpers too, as it is compiled."""

    class Careful(Compiler):
        def define_pipelines(self) -> list[Any]:
            passes = DefaultPassBuilder.define_nopython_pipeline(self.state)
            passes.add_pass_after(WatchLoops, InlineClosureLikes)
            passes.finalize()
            return [passes]

        def compile_extra(self, function: Any) -> Any:
            result = super().compile_extra(function)
            refuse_rounding(script, result)
            return result

    return Careful


def _jit(function: Any, **options: Any) -> Any:
    unwrapped = {"no_cpython_wrapper": True, "no_cfunc_wrapper": True}
    return numba.njit(boundscheck=True, **unwrapped, **options)(function)


def _typed(function: Any, compiler: type, arguments: tuple[Any, ...], returns: Any) -> Any:
    dispatcher = rebuilt(function, partial(_jit, pipeline_class=compiler))
    dispatcher.compile(returns(*arguments) if returns else arguments)
    return dispatcher.overloads[arguments]


def _called_methods(script: Script) -> list[str]:
    named = {name for method in script.methods.values() for name in method.__code__.co_names}
    return sorted(named & script.methods.keys())


def _with_methods(memory: Any, script: Script, compiler: type) -> Any:
    """The type of `self`: the memory record, with the strategy's other methods attached."""
    self_type: Any = type("Self", (types.Record,), {})
    register_model(self_type)(models.RecordModel)
    for name in _called_methods(script):
        plain = rebuilt(script.methods[name], partial(_jit, pipeline_class=compiler)).py_func
        options = {"boundscheck": True, "pipeline_class": compiler}
        overload_method(self_type, name, strict=False, jit_options=options)(for_any_types(plain))
    fields = [
        (name, {"type": memory.typeof(name), "offset": memory.offset(name)})
        for name in memory.fields
    ]
    return self_type(fields, memory.size, memory.aligned)
