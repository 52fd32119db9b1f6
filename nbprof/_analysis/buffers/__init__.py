"""What is in memory inside each compiled program."""
