"""Android's systrace: the text of Linux's ftrace, alone or inside a page."""
