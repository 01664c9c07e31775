"""Sixteen-lane vectors for Numba kernels.

Our inner loops run over 16 to 64 numbers, too few for LLVM's loop vectoriser to pay for its own
checks. These are LLVM's portable vector types, which it maps to AVX-512, AVX2 or NEON. The order
of every sum is fixed by the source, so a result does not depend on batch size or thread count.

A scalar operand is spread over the lanes. Nothing is bounds-checked: see `padded_zeros`.
"""

import ctypes
import math
import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, models, overload, register_model
from numpy.typing import DTypeLike

LANES = 16
_CACHE_LINE = 64


def round_up(count: int) -> int:
    return -(-count // LANES) * LANES


def padded_empty(shape: tuple[int, ...], dtype: DTypeLike = np.float32) -> np.ndarray:
    """An array whose last axis is rounded up to whole vectors, starting on a cache line."""
    if shape[-1] % LANES:
        shape = (*shape[:-1], round_up(shape[-1]))
    raw = np.empty(math.prod(shape) * np.dtype(dtype).itemsize + _CACHE_LINE, np.uint8)
    address = ctypes.addressof(ctypes.c_char.from_buffer(raw))
    return np.ndarray(shape, dtype, raw, -address % _CACHE_LINE)


def padded_zeros(shape: tuple[int, ...], dtype: DTypeLike = np.float32) -> np.ndarray:
    array = padded_empty(shape, dtype)
    array.fill(0)
    return array


def padded_copy(matrix: np.ndarray) -> np.ndarray:
    """`matrix` as float32 in the layout of `padded_zeros`."""
    copy = padded_zeros(matrix.shape)
    copy[..., : matrix.shape[-1]] = matrix
    return copy


class Vector(types.Type):
    def __init__(self, dtype: types.Type) -> None:
        self.dtype = dtype
        super().__init__(f"Vector({dtype})")


@register_model(Vector)
class _VectorModel(models.PrimitiveModel):
    def __init__(self, manager: Any, vector: Vector) -> None:
        lane = manager.lookup(vector.dtype).get_value_type()
        super().__init__(manager, vector, ir.VectorType(lane, LANES))


def _shuffle(builder: Any, vector: Any, lanes: list[int]) -> Any:
    mask = ir.Constant(ir.VectorType(ir.IntType(32), len(lanes)), lanes)
    return builder.shuffle_vector(vector, vector, mask)


def _convert(context: Any, builder: Any, value: Any, source: Any, target: Vector) -> Any:
    llvm_type = context.get_value_type(target)
    if not isinstance(source, Vector):
        lane = context.cast(builder, value, source, target.dtype)
        first = builder.insert_element(llvm_type(ir.Undefined), lane, ir.IntType(32)(0))
        return _shuffle(builder, first, [0] * LANES)
    if source == target:
        return value
    widens = target.dtype.bitwidth > source.dtype.bitwidth
    return (builder.fpext if widens else builder.fptrunc)(value, llvm_type)


def _address(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    array_type, index_type = signature.args[:2]
    if isinstance(index_type, types.BaseTuple):
        indices = zip(cgutils.unpack_tuple(builder, args[1]), index_type, strict=True)
    else:
        indices = zip([args[1]], [index_type], strict=True)
    index = [context.cast(builder, value, kind, types.intp) for value, kind in indices]
    array = context.make_array(array_type)(context, builder, args[0])
    pointer = cgutils.get_item_pointer(context, builder, array_type, array, index)
    return builder.bitcast(pointer, context.get_value_type(Vector(array_type.dtype)).as_pointer())


@intrinsic
def load(typing_context: Any, array: Any, index: Any) -> Any:
    """The sixteen numbers from `array[index]` on."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.load(_address(context, builder, signature, args), align=1)

    return Vector(array.dtype)(array, index), emit


@intrinsic
def store(typing_context: Any, array: Any, index: Any, value: Any) -> Any:
    """Write sixteen numbers from `array[index]` on."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> None:
        vector = _convert(context, builder, args[2], value, Vector(array.dtype))
        builder.store(vector, _address(context, builder, signature, args), align=1)

    return types.void(array, index, value), emit


@intrinsic
def spread(typing_context: Any, scalar: Any) -> Any:
    """`scalar` in every lane."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return _convert(context, builder, args[0], scalar, Vector(scalar))

    return Vector(scalar)(scalar), emit


@intrinsic
def load_pairs(typing_context: Any, image: Any, rows: Any, columns: Any) -> Any:
    """For each lane's whole row and column, the number there and the one to its right."""
    vector = Vector(image.dtype)

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        array = context.make_array(image)(context, builder, args[0])
        whole = ir.VectorType(ir.IntType(32), LANES)
        width = builder.trunc(builder.extract_value(array.shape, 1), whole.element)
        places = builder.mul(
            builder.fptosi(args[1], whole),
            _convert(context, builder, width, types.int32, Vector(types.int32)),
        )
        places = builder.add(places, builder.fptosi(args[2], whole))
        pairs = ir.VectorType(ir.IntType(2 * image.dtype.bitwidth), LANES)(ir.Undefined)
        for lane in map(whole.element, range(LANES)):
            pointer = builder.gep(array.data, [builder.extract_element(places, lane)])
            pair = builder.load(builder.bitcast(pointer, pairs.type.element.as_pointer()), align=1)
            pairs = builder.insert_element(pairs, pair, lane)
        both = builder.bitcast(pairs, ir.VectorType(array.data.type.pointee, 2 * LANES))
        halves = [_shuffle(builder, both, list(range(first, 2 * LANES, 2))) for first in (0, 1)]
        return context.make_tuple(builder, signature.return_type, halves)

    is_dense = image.ndim == 2 and image.layout == "C"
    return (types.UniTuple(vector, 2)(image, rows, columns), emit) if is_dense else None


def _lanewise(build: Callable[..., Any], *operands: Any, reduces: bool = False) -> Any:
    """The signature and code of `build`, on operands brought to their widest vector type."""
    vectors = [operand for operand in operands if isinstance(operand, Vector)]
    common = max(vectors, key=lambda vector: vector.dtype.bitwidth)

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        pairs = zip(args, operands, strict=True)
        return build(builder, *(_convert(context, builder, *pair, common) for pair in pairs))

    return (common.dtype if reduces else common)(*operands), emit


def _llvm(name: str) -> Callable[..., Any]:
    def build(builder: Any, *args: Any) -> Any:
        vector = args[0].type
        function = cgutils.get_or_insert_function(
            builder.module,
            ir.FunctionType(vector, [vector] * len(args)),
            f"llvm.{name}.v{LANES}{vector.element.intrinsic_name}",
        )
        return builder.call(function, args)

    return build


def _if_greater(builder: Any, a: Any, b: Any, then: Any, otherwise: Any) -> Any:
    return builder.select(builder.fcmp_ordered(">", a, b), then, otherwise)


def _maximum(builder: Any, a: Any, b: Any) -> Any:
    return _if_greater(builder, a, b, a, b)


def _minimum(builder: Any, a: Any, b: Any) -> Any:
    return _if_greater(builder, b, a, a, b)


def _fold(combine: Callable[..., Any]) -> Callable[..., Any]:
    def build(builder: Any, vector: Any) -> Any:
        while (half := vector.type.count // 2) > 0:
            low = _shuffle(builder, vector, list(range(half)))
            high = _shuffle(builder, vector, list(range(half, 2 * half)))
            vector = combine(builder, low, high)
        return builder.extract_element(vector, ir.IntType(32)(0))

    return build


def _first_peak(builder: Any, vector: Any) -> Any:
    peak = _fold(_maximum)(builder, vector)
    peaks = _shuffle(builder, builder.insert_element(vector, peak, ir.IntType(32)(0)), [0] * LANES)
    # The unordered comparison keeps the answer inside the vector even if a lane is NaN.
    bits = builder.bitcast(builder.fcmp_unordered(">=", vector, peaks), ir.IntType(LANES))
    return builder.zext(builder.cttz(bits, ir.IntType(1)(0)), ir.IntType(64))


def _unary(build: Callable[..., Any], reduces: bool = False) -> Any:
    return intrinsic(lambda typing_context, a: _lanewise(build, a, reduces=reduces))


def _binary(build: Callable[..., Any]) -> Any:
    return intrinsic(lambda typing_context, a, b: _lanewise(build, a, b))


absolute = _unary(_llvm("fabs"))
floor = _unary(_llvm("floor"))
root = _unary(_llvm("sqrt"))
total = _unary(_fold(ir.IRBuilder.fadd), reduces=True)
largest = _unary(_fold(_maximum), reduces=True)
maximum = _binary(_maximum)
minimum = _binary(_minimum)


@intrinsic
def fma(typing_context: Any, a: Any, b: Any, c: Any) -> Any:
    """a * b + c."""
    return _lanewise(_llvm("fmuladd"), a, b, c)


@intrinsic
def if_greater(typing_context: Any, a: Any, b: Any, then: Any, otherwise: Any) -> Any:
    """`then` in the lanes where a > b, `otherwise` in the rest."""
    return _lanewise(_if_greater, a, b, then, otherwise)


@intrinsic
def argmax(typing_context: Any, vector: Any) -> Any:
    """The first lane that holds the largest number."""
    return types.int64(vector), _lanewise(_first_peak, vector)[1]


def _overload_operator(symbol: Callable[..., Any], build: Callable[..., Any]) -> None:
    apply = _binary(build)

    @overload(symbol)
    def _(a, b):  # type: ignore[no-untyped-def]  # Numba wants the lambda's exact signature.
        if isinstance(a, Vector) or isinstance(b, Vector):
            return lambda a, b: apply(a, b)
        return None


_overload_operator(operator.add, ir.IRBuilder.fadd)
_overload_operator(operator.sub, ir.IRBuilder.fsub)
_overload_operator(operator.mul, ir.IRBuilder.fmul)
_overload_operator(operator.truediv, ir.IRBuilder.fdiv)
