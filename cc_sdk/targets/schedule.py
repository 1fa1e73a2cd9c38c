"""When each step runs and where its result lies, so that a model needs little memory.

Steps run in passes down the image. Within a pass each row is used as soon as it is made, so a tensor keeps only its
last few rows. Only what a later pass reads is stored whole. Each mean or maximum of an image ends a pass.
"""

import math
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

from cc_sdk.targets.steps import Place, Rows, Step, Tensor

# In floats: vector loads are quickest from multiples of 16 bytes.
_ALIGNMENT = 4


@dataclass(frozen=True)
class Pass:
    """A loop over ticks. A step makes its row y at tick `delay + y * period`."""

    delays: dict[Step, int]
    """In the order in which the steps run within a tick."""
    span: int

    def period(self, step: Step) -> int:
        return self.span // step.rounds

    def beat(self, step: Step) -> tuple[int, int]:
        return self.delays[step], self.period(step)


@dataclass(frozen=True)
class Slot:
    """Row y lies at `offset + y % rows * row_size` floats."""

    offset: int
    rows: int


def plan_passes(goals: list[Tensor], done: set[Step]) -> list[Pass]:
    """The passes that complete `goals`, none earlier than it is needed. Their steps are added to `done`."""
    pending = [goal.maker for goal in reversed(goals) if goal.maker]
    reductions = [step for step in _upstream(pending, done, only_streamed=False) if step.is_reduction]
    passes = []
    while pending:
        members = _upstream(pending[-1:], done)
        if waits := _waits(members, done):
            pending.append(waits[0])
            continue
        pending.pop()
        # A reduction that shares steps with the pass joins it, which spares storing their rows.
        for reduction in reductions:
            others = _upstream([reduction], done)
            if not members.keys().isdisjoint(others) and not _waits(others, done):
                members |= others
        if members:
            passes.append(_time(sorted(members, key=lambda step: step.order)))
            done.update(members)
    return passes


def plan_memory(passes: list[Pass]) -> tuple[dict[Tensor, Slot], int]:
    """A slot for each tensor that a step makes, and the floats that they need in all."""
    moments = {step: (n, each) for n, (step, each) in enumerate((s, p) for p in passes for s in p.delays)}
    readers = defaultdict(list)
    for step in moments:
        for source in step.sources:
            readers[source.tensor].append((step, source))

    def extent(step: Step) -> tuple[int, int]:
        first = moments[next(iter(moments[step][1].delays))][0]
        return first, first + len(moments[step][1].delays) - 1

    needs = {}
    for step, (moment, own) in moments.items():
        if step.result.pointer:
            continue
        uses = readers[step.result]
        rows = max(_rows_kept(own, step, *use) for use in uses)
        if rows == 1 and all(reader in own.delays and own.beat(reader) == own.beat(step) for reader, _ in uses):
            needs[step.result] = rows, moment, max(moments[reader][0] for reader, _ in uses)
        else:
            needs[step.result] = rows, extent(step)[0], max(extent(reader)[1] for reader, _ in uses)
    return _pack(needs)


def _pack(needs: dict[Tensor, tuple[int, int, int]]) -> tuple[dict[Tensor, Slot], int]:
    """Largest first, each at the lowest offset that is free from its first moment to its last."""
    slots, taken = {}, list[tuple[int, int, int, int]]()
    for tensor, (rows, first, last) in sorted(needs.items(), key=lambda need: -need[1][0] * need[0].row_size):
        size, offset = -(-rows * tensor.row_size // _ALIGNMENT) * _ALIGNMENT, 0
        for start, end in sorted(
            (start, end) for start, end, since, until in taken if since <= last and first <= until
        ):
            if offset + size <= start:
                break
            offset = max(offset, end)
        slots[tensor] = Slot(offset, rows)
        taken.append((offset, offset + size, first, last))
    return slots, max((end for _, end, _, _ in taken), default=1)


def _rows_kept(own: Pass, maker: Step, reader: Step, source: Rows | Place) -> int:
    if reader not in own.delays or isinstance(source, Place):
        return maker.result.height
    ahead = (own.delays[reader] - own.delays[maker]) // own.period(maker)
    return min(ahead + source.above + 1, maker.result.height)


def _inputs(step: Step, done: set[Step]) -> Iterator[tuple[Step, bool]]:
    """The steps that it still needs, and whether their rows can stream into it."""
    for source in step.sources:
        if (maker := source.tensor.maker) and maker not in done:
            is_in_step = isinstance(source, Rows) and maker.rounds == step.rounds * source.stride
            yield maker, is_in_step and step.rounds > 1 and not maker.is_reduction


def _upstream(ends: list[Step], done: set[Step], only_streamed: bool = True) -> dict[Step, None]:
    """An ordered set, so that the same graph always gives the same source."""
    found: dict[Step, None] = {}
    pending = [step for step in ends if step not in done]
    while pending:
        if (step := pending.pop()) not in found:
            found[step] = None
            pending += [maker for maker, streams in _inputs(step, done) if streams or not only_streamed]
    return found


def _waits(members: dict[Step, None], done: set[Step]) -> list[Step]:
    """What must be complete before the members can run."""
    return [maker for step in members for maker, streams in _inputs(step, done) if not streams]


def _time(members: list[Step]) -> Pass:
    span = math.lcm(*(step.rounds for step in members))
    delays = dict.fromkeys(members, 0)
    # A reader runs this many ticks after the maker at least, since it looks at rows below its own.
    lags = [
        (maker, step, (source.count - 1 - source.above) * span // maker.rounds)
        for step in members
        for source in step.sources
        if isinstance(source, Rows) and (maker := source.tensor.maker) and maker in delays
    ]
    for maker, reader, lag in lags:
        delays[reader] = max(delays[reader], delays[maker] + lag)
    # Then each as late as its readers allow, so that fewer rows wait.
    for step in reversed(members):
        delays[step] = min((delays[reader] - lag for maker, reader, lag in lags if maker is step), default=delays[step])
    return Pass(dict(sorted(delays.items(), key=lambda entry: (entry[1], -entry[0].rounds))), span)
