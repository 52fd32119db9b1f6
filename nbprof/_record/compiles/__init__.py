"""The phases of each compile, why it happened, and what it was spent on."""
