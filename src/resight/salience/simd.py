"""Fixed-width vectors for Numba kernels.

Numba's auto-vectoriser cannot hold a tile of sums in registers, which is what brings a kernel
near the processor's limit. These operations emit target-independent LLVM vectors instead, and
LLVM splits them into whatever registers the processor has. They exist inside compiled code
only, take flat indices into contiguous arrays, and check no bounds.

Numba's cache watches a kernel's own file alone: after editing this one, delete ``__pycache__``.
"""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
from llvmlite import ir
from numba.core import cgutils, codegen, config, types
from numba.core.types.containers import Tuple
from numba.extending import intrinsic, models, register_model

_Function = TypeVar("_Function", bound=Callable[..., Any])
_INT32 = ir.IntType(32)

_FEATURES = codegen.get_host_cpu_features() if config.CPU_FEATURES is None else config.CPU_FEATURES
LANES = 64 if "+avx512bw" in _FEATURES else 16
"""The widest 32-bit vector of which five sums and their operands fit in the registers."""


def kernel(function: _Function) -> _Function:
    """Compile on first use, keep the code on disk, and let other threads run meanwhile."""
    options = {"nogil": True, "cache": True, "error_model": "numpy", "no_cfunc_wrapper": True}
    return cast(_Function, numba.njit(**options)(function))


def _intrinsic(define: Callable[..., Any]) -> Any:
    return intrinsic(prefer_literal=True)(define)


class Vector(types.Type):
    """The Numba type of ``width`` numbers that are worked on at once."""

    def __init__(self, dtype: Any, width: int) -> None:
        self.dtype, self.width = dtype, width
        super().__init__(f"Vector({dtype}, {width})")


@register_model(Vector)
class _VectorModel(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, vector: Vector) -> None:
        element = manager.lookup(vector.dtype).get_value_type()
        super().__init__(manager, vector, ir.VectorType(element, vector.width))


def _pick(builder: Any, vector: Any, lanes: list[int]) -> Any:
    order = ir.Constant(ir.VectorType(_INT32, len(lanes)), lanes)
    return builder.shuffle_vector(vector, vector, order)


def _spread(context: Any, builder: Any, value: Any, kind: Any, vector: Vector) -> Any:
    """Return a vector as it is, and a number repeated to ``vector``'s type and width."""
    if isinstance(kind, Vector):
        return value
    number = context.cast(builder, value, kind, vector.dtype)
    empty = ir.Constant(ir.VectorType(number.type, 1), None)
    return _pick(builder, builder.insert_element(empty, number, _INT32(0)), [0] * vector.width)


def _address(context: Any, builder: Any, kind: Any, array: Any, index: Any, vector: Vector) -> Any:
    data = context.make_array(kind)(context, builder, array).data
    return builder.bitcast(builder.gep(data, [index]), context.get_value_type(vector).as_pointer())


def _greater(builder: Any, a: Any, b: Any) -> Any:
    compare = builder.icmp_signed if a.type.element == _INT32 else builder.fcmp_ordered
    return compare(">", a, b)


@_intrinsic
def load(_: Any, array: Any, index: Any, width: Any) -> Any:
    """Read ``array.flat[index : index + width]``; ``width`` is a compile-time constant."""
    vector = Vector(array.dtype, width.literal_value)

    def emit(context: Any, builder: Any, _: Any, args: Any) -> Any:
        return builder.load(_address(context, builder, array, args[0], args[1], vector), align=4)

    return vector(array, types.intp, width), emit


@_intrinsic
def store(_: Any, array: Any, index: Any, vector: Any) -> Any:
    """Write a vector to ``array.flat[index:]``."""

    def emit(context: Any, builder: Any, _: Any, args: Any) -> None:
        builder.store(args[2], _address(context, builder, array, args[0], args[1], vector), align=4)

    return types.void(array, types.intp, vector), emit


@_intrinsic
def splat(_: Any, number: Any, width: Any) -> Any:
    """Repeat a number ``width`` times."""
    vector = Vector(number, width.literal_value)

    def emit(context: Any, builder: Any, _: Any, args: Any) -> Any:
        return _spread(context, builder, args[0], number, vector)

    return vector(number, width), emit


@_intrinsic
def total(_: Any, vector: Any) -> Any:
    """Add up the lanes of a float32 vector."""

    def emit(_: Any, builder: Any, __: Any, args: Any) -> Any:
        signature = ir.FunctionType(ir.FloatType(), [ir.FloatType(), args[0].type])
        name = f"llvm.vector.reduce.fadd.v{vector.width}f32"
        function = cgutils.get_or_insert_function(builder.module, signature, name)
        return builder.call(function, [ir.FloatType()(-0.0), args[0]], fastmath=("reassoc",))

    return types.float32(vector), emit


def _lanewise(operation: Callable[[Any, Any, Any], Any]) -> Any:
    """Make an intrinsic of a vector and either another vector or a number."""

    def define(_: Any, vector: Any, other: Any) -> Any:
        def emit(context: Any, builder: Any, _: Any, args: Any) -> Any:
            return operation(builder, args[0], _spread(context, builder, args[1], other, vector))

        return vector(vector, other), emit

    return _intrinsic(define)


maximum = _lanewise(lambda builder, a, b: builder.select(_greater(builder, a, b), a, b))
minimum = _lanewise(lambda builder, a, b: builder.select(_greater(builder, b, a), a, b))
times = _lanewise(lambda builder, a, b: builder.fmul(a, b))


@_intrinsic
def multiply_add(_: Any, sums: Any, vector: Any, number: Any) -> Any:
    """Return ``sums + vector * number``.

    In int32, each operand is read as a pair of int16, and their product is the pairs' dot product.
    """

    def emit(context: Any, builder: Any, _: Any, args: Any) -> Any:
        operands = args[1], _spread(context, builder, args[2], number, vector)
        if vector.dtype == types.float32:
            fused = ("contract",)
            return builder.fadd(args[0], builder.fmul(*operands, flags=fused), flags=fused)
        # LLVM turns this pattern into pmaddwd and an addition, or into one vpdpwssd.
        count = 2 * vector.width
        halves, wide = ir.VectorType(ir.IntType(16), count), ir.VectorType(_INT32, count)
        products = builder.mul(*(builder.sext(builder.bitcast(v, halves), wide) for v in operands))
        even, odd = (_pick(builder, products, [*range(first, count, 2)]) for first in (0, 1))
        return builder.add(args[0], builder.add(even, odd))

    return sums(sums, vector, number), emit


@_intrinsic
def keep_greater(_: Any, best: Any, labels: Any, rival: Any, label: Any) -> Any:
    """Return ``best`` and ``labels``, with ``rival`` and ``label`` in the lanes that it wins."""
    pair = Tuple((best, labels))

    def emit(context: Any, builder: Any, _: Any, args: Any) -> Any:
        wins = _greater(builder, args[2], args[0])
        new_labels = _spread(context, builder, args[3], label, labels)
        chosen = builder.select(wins, args[2], args[0]), builder.select(wins, new_labels, args[1])
        return context.make_tuple(builder, pair, chosen)

    return pair(best, labels, rival, label), emit


@_intrinsic
def at(_: Any, array: Any, index: Any) -> Any:
    """Read ``array.flat[index]``, without the test for a negative index."""

    def emit(context: Any, builder: Any, _: Any, args: Any) -> Any:
        data = context.make_array(array)(context, builder, args[0]).data
        return builder.load(builder.gep(data, [args[1]]))

    return array.dtype(array, types.intp), emit
