"""The parts of `benchmarks.compare`: installing, timing, the three suites and the report."""
