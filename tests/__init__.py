"""A package, so that tests can share helpers though a dependency installs `tests` too."""
