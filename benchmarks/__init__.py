"""Measurements, outside the test suite. `python -m benchmarks` makes the table in docs/performance.md."""
