"""Beyond the paper: edits DEATS's draft so that it claims only what the source does."""
