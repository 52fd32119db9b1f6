"""Why each compile happened, and what it was spent on. Importing its modules imports JAX."""
