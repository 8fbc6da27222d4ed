"""How the small steps of a kernel are compiled, before they are inlined into it."""

from typing import Any

from llvmlite import ir
from numba.core.compiler import Compiler


class StepCompiler(Compiler):
    """Leaves a step's code for its kernel to optimise.

    Optimised alone, its loops would be unrolled for any length, and marked as not to be unrolled
    again when inlining shows that the length is 2.
    """

    def compile_extra(self, function: Any) -> Any:
        library = self.state.targetctx.codegen().create_library(function.__qualname__)
        library._optimize_final_module = lambda: None
        add = library.add_ir_module
        library.add_ir_module = lambda module: add(_with_plain_loops(module))
        self.state.library = library
        return super().compile_extra(function)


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
