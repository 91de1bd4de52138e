"""The `epicore` command: one file for each subcommand."""
