"""Times langsift and three baselines as whole processes, in one run: `python -m benchmarks.speed`."""
