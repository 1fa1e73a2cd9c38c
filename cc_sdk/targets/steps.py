"""A network as calls of export/model/operators.h, each of which makes one row of a tensor.

A tensor is stored row after row, and within a row channel after channel, so that every loop runs along the width.
"""

from dataclasses import dataclass, field

import numpy as np

from cc_sdk.targets.c_text import c_floats

Shape = tuple[int, int, int]
_COMMUTATIVE = {"add", "mul", "maximum", "minimum"}


@dataclass(eq=False)
class Tensor:
    height: int
    width: int
    channels: int
    maker: "Step | None" = None
    values: np.ndarray | None = None
    """A constant's, in the order of storage."""
    pointer: str | None = None
    """The C name of memory that the caller provides."""

    @property
    def shape(self) -> Shape:
        return self.height, self.width, self.channels

    @property
    def row_size(self) -> int:
        return self.width * self.channels


@dataclass(frozen=True)
class Rows:
    """For output row y, the `count` rows from `y * stride - above` on. A tensor of one row serves for every y."""

    tensor: Tensor
    is_window: bool = False
    count: int = 1
    stride: int = 1
    above: int = 0


@dataclass(frozen=True)
class Place:
    """For output row y, the value at `start + y * row_step` of a complete tensor."""

    tensor: Tensor
    start: int = 0
    row_step: int = 0


@dataclass(eq=False)
class Step:
    code: str
    """C statements, with `{out}` for the result's row, `{y}` for the round, and `{0}`, `{1}`... for the sources."""
    sources: list[Rows | Place]
    result: Tensor
    rounds: int
    """How often it runs: once for each row of its result, or of the source that it reduces to one row."""
    order: int = field(init=False)
    """Above that of every step that it depends on."""

    def __post_init__(self) -> None:
        self.order = 1 + max((each.tensor.maker.order for each in self.sources if each.tensor.maker), default=0)

    @property
    def is_reduction(self) -> bool:
        return self.rounds != self.result.height


@dataclass(frozen=True)
class Window:
    """Sizes as (down, across). `before` is the padding above and to the left."""

    size: tuple[int, int]
    stride: tuple[int, int]
    before: tuple[int, int]
    outputs: tuple[int, int]


def make(shape: Shape, code: str, *sources: Tensor | Rows | Place, rounds: int | None = None) -> Tensor:
    result = Tensor(*shape)
    readings = [Rows(each) if isinstance(each, Tensor) else each for each in sources]
    result.maker = Step(code, readings, result, rounds or result.height)
    return result


def constant(values: np.ndarray | float) -> Tensor:
    """From an array that broadcasts to (H, W, C)."""
    array = np.array(values, np.float32, ndmin=3)
    height, width, channels = array.shape
    return Tensor(height, width, channels, values=array.transpose(0, 2, 1).ravel())


def unary(name: str, source: Tensor) -> Tensor:
    return make(source.shape, f"cc_op_{name}({{out}}, {{0}}, {source.row_size});", source)


def binary(name: str, first: Tensor, second: Tensor | float) -> Tensor:
    second = second if isinstance(second, Tensor) else constant(second)
    height, width, channels = map(max, first.shape, second.shape)
    if name in _COMMUTATIVE and (first.width, first.channels) < (second.width, second.channels):
        first, second = second, first
    if first.width < width:
        first = gather(first, (first.height, width, first.channels), 0, (first.row_size, 0, 1))
    if first.row_size == width * channels and second.row_size in (1, first.row_size):
        is_single, layout = second.row_size == 1, f"{{0}}, 0, {{1}}, 0, 1, {first.row_size}"
    else:
        first_step, second_step = (each.width if each.channels > 1 else 0 for each in (first, second))
        is_single, layout = second.width < width, f"{{0}}, {first_step}, {{1}}, {second_step}, {channels}, {width}"
    return make((height, width, channels), f"cc_op_{name}{'_by' * is_single}({{out}}, {layout});", first, second)


def reduce(name: str, source: Tensor, axes: set[int]) -> Tensor:
    """The "sum" or "max" over some of the axes (H, W, C), which keep a length of 1."""
    height, width, channels = source.shape
    if 0 in axes and height > 1:
        code = f"cc_op_{name}_down({{out}}, {{0}}, {source.row_size}, {{y}});"
        return reduce(name, make((1, width, channels), code, source, rounds=height), axes)
    if 1 in axes and width > 1:
        code = f"cc_op_{name}_across({{out}}, {{0}}, {channels}, {width}, {width}, 1);"
        return reduce(name, make((height, 1, channels), code, source), axes)
    if 2 in axes and channels > 1:
        return make(
            (height, width, 1), f"cc_op_{name}_across({{out}}, {{0}}, {width}, 1, {channels}, {width});", source
        )
    return source


def mix(source: Tensor, weights: Tensor, biases: np.ndarray) -> Tensor:
    """A 1 x 1 convolution; `weights` is one row of inputs x outputs values."""
    code = f"cc_op_mix({{out}}, {{0}}, {{1}}, {{2}}, {source.channels}, {len(biases)}, {source.width});"
    return make((source.height, source.width, len(biases)), code, source, weights, constant(biases))


def filter_channels(source: Tensor, weights: np.ndarray, window: Window) -> Tensor:
    """A depthwise convolution; `weights` broadcasts to (rows, columns, channels)."""
    stored = np.broadcast_to(weights, (*window.size, source.channels)).transpose(0, 2, 1).ravel()
    rows, sizes = _window_over(source, window, 0)
    code = f"cc_op_filter({{out}}, {{0}}, {{1}}, {sizes});"
    return make((*window.outputs, source.channels), code, rows, constant(stored))


def max_pool(source: Tensor, window: Window) -> Tensor:
    rows, sizes = _window_over(source, window, float(np.finfo(np.float32).min))
    return make((*window.outputs, source.channels), f"cc_op_max_pool({{out}}, {{0}}, {sizes});", rows)


def patches(source: Tensor, window: Window) -> Tensor:
    """Each window's values as channels, by row, column and channel."""
    if window.size == window.stride == (1, 1):
        return source
    rows, sizes = _window_over(source, window, 0)
    channels = window.size[0] * window.size[1] * source.channels
    return make((*window.outputs, channels), f"cc_op_patches({{out}}, {{0}}, {sizes});", rows)


def resize(source: Tensor, size: tuple[int, int], steps: list[float], starts: list[float]) -> Tensor:
    """Bilinearly. Along each axis, output n lies at input `n * step + start`."""
    axes = (f"(cc_axis){{{{{source.shape[n]}, {c_floats(steps[n])}, {c_floats(starts[n])}}}}}" for n in (0, 1))
    code = f"cc_op_resize({{out}}, {{0}}, {source.channels}, {size[1]}, {', '.join(axes)}, {{y}});"
    return make((*size, source.channels), code, Place(source))


def join_channels(sources: list[Tensor]) -> Tensor:
    starts = np.cumsum([0] + [each.row_size for each in sources])
    lines = [f"cc_op_copy({{out}} + {starts[n]}, {{{n}}}, {each.row_size});" for n, each in enumerate(sources)]
    return make((*sources[0].shape[:2], sum(each.channels for each in sources)), "\n".join(lines), *sources)


def gather(source: Tensor, shape: Shape, start: int, steps: Shape) -> Tensor:
    """The values that lie `steps` apart along the result's rows, columns and channels in the source's storage."""
    if (shape[0], start, steps[0]) == (source.height, 0, source.row_size):
        reading: Rows | Place = Rows(source)
    else:
        reading = Place(source, start, steps[0])
    return make(shape, f"cc_op_gather({{out}}, {{0}}, {shape[2]}, {steps[2]}, {shape[1]}, {steps[1]});", reading)


def crop(source: Tensor, shape: Shape, corner: Shape) -> Tensor:
    steps = source.row_size, 1, source.width
    return gather(source, shape, int(np.dot(corner, steps)), steps)


def interleave(source: Tensor) -> Tensor:
    """With its width and channels exchanged, and so stored in NumPy's order."""
    return gather(source, (source.height, source.channels, source.width), 0, (source.row_size, source.width, 1))


def reshape(source: Tensor, shape: Shape) -> Tensor:
    """As NumPy would, for which a pixel's channels lie together."""
    if source.shape == shape:
        return source
    if source.width > 1 and source.channels > 1:
        source = interleave(source)
    return gather(source, shape, 0, (shape[1] * shape[2], shape[2], 1))


def _window_over(source: Tensor, window: Window, padding: float) -> tuple[Rows, str]:
    (rows, columns), left = window.size, window.before[1]
    right = max((window.outputs[1] - 1) * window.stride[1] + columns - left - source.width, 0)
    if left or right:
        code = f"cc_op_pad({{out}}, {{0}}, {source.channels}, {source.width}, {left}, {right}, {c_floats(padding)});"
        source = make((source.height, left + source.width + right, source.channels), code, source)
    sizes = source.channels, source.width, window.outputs[1], rows, columns, window.stride[1]
    reading = Rows(source, True, rows, window.stride[0], window.before[0])
    return reading, f"(cc_window){{{{{', '.join(map(str, sizes))}}}}}"
