"""Times deats beside its peers on this machine: `python -m benchmarks --help`."""
