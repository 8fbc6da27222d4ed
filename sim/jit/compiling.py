"""The two decorators that compiled code is written with, and the cache behind them."""

import contextlib
import hashlib
import inspect
import logging
import pickle
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, overload

import numba
from llvmlite import ir
from numba.core.caching import NullCache
from numba.core.compiler import Compiler, CompileResult
from numba.core.serialize import dumps
from numba.cpython.unsafe.numbers import leading_zeros as leading_zeros
from numba.extending import register_jitable

from sim.errors import InputError
from sim.jit.cache import folder_for_this_version, read_entry, write_entry


class StepCompiler(Compiler):
    """Leaves a step's code for its kernel to optimise, which saves doing that twice.

    Optimised alone, its loops would also be unrolled for any length, and marked as not to be
    unrolled again when inlining shows that the length is 2.
    """

    plain_loops = True

    def compile_extra(self, function: Any) -> Any:
        library = self.state.targetctx.codegen().create_library(function.__qualname__)
        library._optimize_final_module = lambda: None
        if self.plain_loops:
            add = library.add_ir_module
            library.add_ir_module = lambda module: add(_with_plain_loops(module))
        self.state.library = library
        return super().compile_extra(function)


class RareStepCompiler(StepCompiler):
    """Lets LLVM vectorise the loops. numba's flags cannot tell: a callee inherits its caller's."""

    plain_loops = False


def _with_plain_loops(module: Any) -> Any:
    """Loops in steps are short, so unrolling one of unknown length only adds branches."""
    hints = [
        module.add_metadata(["llvm.loop.unroll.runtime.disable"]),
        module.add_metadata(["llvm.loop.vectorize.width", ir.IntType(32)(1)]),
        module.add_metadata(["llvm.loop.interleave.count", ir.IntType(32)(1)]),
    ]
    for function in module.functions:
        for number, block in enumerate(function.blocks):
            jump = block.terminator
            is_branch = isinstance(jump, ir.Branch | ir.ConditionalBranch)
            if is_branch and set(jump.operands) & set(function.blocks[: number + 1]):
                loop = ir.MDValue(module, hints, name=str(len(module.metadata)))
                loop.operands = (loop, *hints)  # LLVM wants a loop's node to begin with itself
                jump.set_metadata("llvm.loop", loop)
    return module


F = TypeVar("F", bound=Callable[..., Any])
log = logging.getLogger("balancelab")
COMPILING = "Compiling the simulator. This happens once, and takes some seconds."
_STEP = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}

if numba.config.DISABLE_JIT:
    raise InputError(
        "NUMBA_DISABLE_JIT is set, and the simulator cannot run uncompiled: it has steps that "
        "exist only as machine code. Unset that variable. To watch a strategy, print from it."
    )


def step(function: F) -> F:
    """A small piece of a kernel: inlined there, and plain Python elsewhere. It cannot allocate."""
    return register_jitable(forceinline=True, pipeline_class=StepCompiler, **_STEP)(function)


def rare_step(function: F) -> F:
    """Like `step`, but kept out of line, so that it does not crowd a hot loop."""
    return register_jitable(pipeline_class=RareStepCompiler, **_STEP)(function)


def allocating_step(function: F) -> F:
    """A `rare_step` that may make arrays, for a kernel that `allocates`."""
    return register_jitable(pipeline_class=RareStepCompiler, **_STEP | {"_nrt": True})(function)


@overload
def kernel(function: F) -> F: ...
@overload
def kernel(*, allocates: bool) -> Callable[[F], F]: ...
def kernel(function: Any = None, *, allocates: bool = False) -> Any:
    """Compile on first use, keep the result on disk, and run without the interpreter lock.

    Unless it `allocates`, a kernel counts no references, which costs more than a flip does.
    """

    def compiled(function: Any) -> Any:
        options = {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}
        return cached(numba.njit(_nrt=allocates, **options)(function), allocates)

    return compiled(function) if function else compiled


def cached(dispatcher: Any, allocates: bool) -> Any:
    """The same numba dispatcher, which now keeps its machine code on disk."""
    dispatcher._cache = _DiskCache(dispatcher.py_func, allocates)
    return dispatcher


class _DiskCache(NullCache):
    """One file for each function and signature, in a folder named for all the sources.

    numba's own cache misses an edit to a function in another file, and would run the old rules.
    Its index file can also be muddled by two runs at once, and it fails on a full disk.
    """

    def __init__(self, function: Callable[..., Any], allocates: bool) -> None:
        self.function = function
        self.allocates = allocates

    def _path(self, signature: Any, codegen: Any) -> Path | None:
        folder = folder_for_this_version("compiled")
        source = Path(inspect.getfile(self.function))
        if folder is None or not source.exists():
            return None
        key = (
            signature,
            codegen.magic_tuple(),
            numba.__version__,
            (numba.config.OPT, numba.config.BOUNDSCHECK),  # which the environment may set
            sys.version,
            source.read_bytes(),
        )
        digest = hashlib.sha256(repr(key).encode()).hexdigest()[:16]
        return folder / f"{self.function.__module__}.{self.function.__qualname__}-{digest}"

    def load_overload(self, signature: Any, context: Any) -> Any:
        if self.allocates:
            context.refresh()  # starts numba's runtime, and is most of its start-up time
        # A declared signature comes with its return type, and is saved without it.
        path = self._path(getattr(signature, "args", signature), context.codegen())
        if path and (entry := read_entry(path)):
            with contextlib.suppress(Exception):  # code that no longer loads is only a miss
                return CompileResult._rebuild(context, *pickle.loads(entry))
        log.info(COMPILING)
        return None

    def save_overload(self, signature: Any, result: Any) -> None:
        path = self._path(result.signature.args, result.codegen)
        if path and not result.library.has_dynamic_globals:
            write_entry(path, dumps(result._reduce()))
