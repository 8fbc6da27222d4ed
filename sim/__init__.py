"""The games: settings, rules, kernels and solvers; the batch runner and its estimates."""

VERSION = "0.2.0"
FORMAT = 1  # of settings files and JSON results
