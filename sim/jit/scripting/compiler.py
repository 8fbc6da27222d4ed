"""Compile a script's decisions."""

import threading
import warnings
from functools import partial
from typing import Any

import numba
from numba import types
from numba.core.compiler import Compiler, DefaultPassBuilder
from numba.core.datamodel import models
from numba.core.untyped_passes import InlineClosureLikes
from numba.extending import overload_method, register_model

from sim.errors import StrategyError
from sim.jit.compiling import cached
from sim.jit.scripting.dependencies import rebuilt
from sim.jit.scripting.endless import WatchLoops
from sim.jit.scripting.faults import explained, refuse_odd_return, refuse_recursion, refuse_rounding
from sim.jit.scripting.script import Script
from sim.jit.scripting.views import View, ViewType, for_any_types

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
