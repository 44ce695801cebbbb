"""The subcommands of `deats`, a module each. A module's docstring is its `--help`."""
