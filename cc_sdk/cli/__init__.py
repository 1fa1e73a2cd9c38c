"""The cc-sdk command: one thin module per subcommand."""
