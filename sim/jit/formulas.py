"""A formula as machine code that a kernel calls by address, so no kernel is compiled again.

The code is built from the formula's tree, and works in fractions of 64-bit integers. Where one
overflows or a divisor is zero, it hands the case to the formula's own exact arithmetic.
"""

import ctypes
import threading
from collections.abc import Sequence
from fractions import Fraction
from functools import cache
from typing import Any, NamedTuple

from llvmlite import binding, ir
from numba import types
from numba.core import cgutils
from numba.core.compiler_lock import global_compiler_lock
from numba.extending import intrinsic

from sim.config.formula import LARGEST, Formula, Tree
from sim.errors import InputError

_INT = ir.IntType(64)
_ZERO, _ONE = _INT(0), _INT(1)
_faults = threading.local()


@intrinsic
def evaluate(_: Any, address: Any, values: Any) -> Any:
    """In a kernel: the formula at `address`, for a tuple of whole numbers in its names' order."""

    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        numbers = [
            context.cast(builder, builder.extract_value(arguments[1], place), kind, types.int64)
            for place, kind in enumerate(values)
        ]
        shape = ir.FunctionType(_INT, [_INT] * len(numbers))
        return builder.call(builder.inttoptr(arguments[0], shape.as_pointer()), numbers)

    return types.int64(types.int64, values), build


def address_of(formula: Formula, names: Sequence[str]) -> int:
    """For `evaluate`, which must then give a value for each of `names`. Valid in this process."""
    with global_compiler_lock:
        return _compiled(formula, formula.key, formula.text, tuple(names)).address


def raise_any_fault() -> None:
    """Call after a kernel. It cannot stop for a division by zero, and has played on with 0."""
    if fault := _faults.__dict__.pop("first", None):
        raise fault


class _Compiled(NamedTuple):
    address: int
    owners: tuple[object, ...]  # the code lives for as long as these do


@cache
def _compiled(formula: Formula, _key: str, _text: str, names: tuple[str, ...]) -> _Compiled:
    """The key and text are in its messages, so they tell equal formulas apart in the cache."""

    def exactly(*values: int) -> int:
        try:
            return formula(**dict(zip(names, values, strict=True)))
        except InputError as fault:
            _faults.__dict__.setdefault("first", fault)
            return 0

    callback = ctypes.CFUNCTYPE(ctypes.c_int64, *[ctypes.c_int64] * len(names))(exactly)
    callback_address = ctypes.cast(callback, ctypes.c_void_p).value or 0
    binding.initialize_native_target()
    binding.initialize_native_asmprinter()
    machine = binding.Target.from_default_triple().create_target_machine(jit=True)
    module = binding.parse_assembly(str(_module(formula, names, callback_address)))
    passes = binding.create_pass_builder(machine, binding.create_pipeline_tuning_options(2))
    passes.getModulePassManager().run(module, passes)
    engine = binding.create_mcjit_compiler(module, machine)
    engine.finalize_object()
    return _Compiled(engine.get_function_address("formula"), (engine, callback))


def _module(formula: Formula, names: Sequence[str], exactly: int) -> ir.Module:
    module, shape = ir.Module(), ir.FunctionType(_INT, [_INT] * len(names))
    module.triple = binding.get_process_triple()
    function = ir.Function(module, shape, "formula")
    builder = ir.IRBuilder(function.append_basic_block())
    rescue = ir.IRBuilder(function.append_basic_block())
    rescue.ret(rescue.call(rescue.inttoptr(_INT(exactly), shape.as_pointer()), function.args))
    writer = _Writer(builder, dict(zip(names, function.args, strict=True)), rescue.block)
    result = writer.floor(writer.write(formula.tree))
    for sign, bound in (("<", _INT(formula.lowest)), (">", _INT(LARGEST))):
        result = builder.select(builder.icmp_signed(sign, result, bound), bound, result)
    builder.ret(result)
    return module


class _Ratio(NamedTuple):
    top: ir.Value
    bottom: ir.Value = _ONE  # always above zero


class _Writer:
    """Writes a tree as LLVM IR. LLVM then folds away the bottoms of whole numbers."""

    def __init__(self, builder: ir.IRBuilder, names: dict[str, ir.Value], rescue: ir.Block) -> None:
        self.builder, self.names, self.rescue = builder, names, rescue

    def write(self, tree: Tree) -> _Ratio:
        if isinstance(tree, str):
            return _Ratio(self.names[tree])
        if isinstance(tree, Fraction):
            return _Ratio(_INT(tree.numerator), _INT(tree.denominator))
        if tree.name == "if":
            return self.branch(*tree.operands)
        if tree.name == "floor":
            return _Ratio(self.floor(self.write(tree.operands[0])))
        if tree.name == "abs":
            return self.unsigned(self.write(tree.operands[0]))
        return self.combine(tree.name, self.write(tree.operands[0]), self.write(tree.operands[1]))

    def combine(self, name: str, a: _Ratio, b: _Ratio) -> _Ratio:
        builder = self.builder
        if name == "*":
            return _Ratio(self.times(a.top, b.top), self.times(a.bottom, b.bottom))
        if name == "^":
            return self.power(a, b)
        left, right = self.times(a.top, b.bottom), self.times(b.top, a.bottom)
        if name == "/":
            self.give_up_if(builder.icmp_signed("==", right, _ZERO))
            sign = builder.select(builder.icmp_signed("<", right, _ZERO), _INT(-1), _ONE)
            return _Ratio(self.times(left, sign), self.times(right, sign))
        if name in ("+", "-"):
            add = builder.sadd_with_overflow if name == "+" else builder.ssub_with_overflow
            return _Ratio(self.checked(add(left, right)), self.times(a.bottom, b.bottom))
        if name in ("min", "max"):
            first = builder.icmp_signed("<" if name == "min" else ">", left, right)
            return _Ratio(*(builder.select(first, x, y) for x, y in zip(a, b, strict=True)))
        return _Ratio(builder.zext(builder.icmp_signed(name, left, right), _INT))

    def power(self, base: _Ratio, exponent: _Ratio) -> _Ratio:
        builder = self.builder
        self.give_up_if(builder.icmp_signed("!=", exponent.bottom, _ONE))
        self.give_up_if(builder.icmp_unsigned(">", exponent.top, _INT(64)))  # or below 0
        products = [cgutils.alloca_once_value(builder, _ONE) for _ in base]
        with cgutils.for_range(builder, exponent.top):
            for product, factor in zip(products, base, strict=True):
                builder.store(self.times(builder.load(product), factor), product)
        return _Ratio(*map(builder.load, products))

    def branch(self, test: Tree, *choices: Tree) -> _Ratio:
        builder, ends = self.builder, []
        with builder.if_else(builder.icmp_signed("!=", self.write(test).top, _ZERO)) as arms:
            for arm, choice in zip(arms, choices, strict=True):
                with arm:
                    ends.append((self.write(choice), builder.block))
        top, bottom = builder.phi(_INT), builder.phi(_INT)
        for value, block in ends:
            top.add_incoming(value.top, block)
            bottom.add_incoming(value.bottom, block)
        return _Ratio(top, bottom)

    def unsigned(self, value: _Ratio) -> _Ratio:
        negative = self.builder.icmp_signed("<", value.top, _ZERO)
        sign = self.builder.select(negative, _INT(-1), _ONE)
        return _Ratio(self.times(value.top, sign), value.bottom)

    def floor(self, value: _Ratio) -> ir.Value:
        builder = self.builder
        rounded_up = builder.icmp_signed("<", builder.srem(*value), _ZERO)  # sdiv goes towards 0
        return builder.sub(builder.sdiv(*value), builder.zext(rounded_up, _INT))

    def times(self, a: ir.Value, b: ir.Value) -> ir.Value:
        if a is _ONE or b is _ONE:
            return b if a is _ONE else a
        return self.checked(self.builder.smul_with_overflow(a, b))

    def checked(self, result_and_overflow: ir.Value) -> ir.Value:
        self.give_up_if(self.builder.extract_value(result_and_overflow, 1))
        return self.builder.extract_value(result_and_overflow, 0)

    def give_up_if(self, condition: ir.Value) -> None:
        otherwise = self.builder.append_basic_block()
        self.builder.cbranch(condition, self.rescue, otherwise).set_weights([1, 1000])
        self.builder.position_at_end(otherwise)
