"""Checks that refuse pixels which contradict their stated layout or levels."""
