"""Python time by line: exact line events, which give way to sampling where lines are hot."""
