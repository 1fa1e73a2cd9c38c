"""Locks and caches that a forked process can go on using, whatever other threads were doing at the fork."""

import os
import threading
import weakref
from collections.abc import Callable
from typing import Any, Generic, TypeVar

_Value = TypeVar("_Value")
_locks: weakref.WeakSet[threading.Lock] = weakref.WeakSet()
_registry = threading.Lock()
_held: list[threading.Lock] = []


def fork_safe_lock() -> threading.Lock:
    """A lock that a fork waits for, so the child gets it free and what it guards whole. Never nest two of them."""
    lock = threading.Lock()
    with _registry:
        _locks.add(lock)
    return lock


class cached_property(Generic[_Value]):
    """As in functools, whose version holds one lock for all instances on Python 3.11. A child could inherit it held."""

    def __init__(self, compute: Callable[[Any], _Value]) -> None:
        self._compute, self.__doc__ = compute, compute.__doc__

    def __get__(self, instance: Any, owner: type | None = None) -> _Value:
        if instance is None:
            return self  # type: ignore[return-value]
        return instance.__dict__.setdefault(self._compute.__name__, self._compute(instance))


def _acquire_all() -> None:
    _registry.acquire()
    for lock in list(_locks):
        lock.acquire()
        _held.append(lock)


def _release_all() -> None:
    while _held:
        _held.pop().release()
    _registry.release()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(before=_acquire_all, after_in_parent=_release_all, after_in_child=_release_all)
