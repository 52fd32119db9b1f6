"""The live half of a profile: a session, a log for each thread, and the collectors."""
