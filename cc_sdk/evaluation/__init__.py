"""Metrics and reports."""

from cc_sdk.evaluation.metrics import Summary, confidence_intervals, recovery_error, reproduction_error, summarize

__all__ = ["Summary", "confidence_intervals", "recovery_error", "reproduction_error", "summarize"]
