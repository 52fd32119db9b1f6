"""Chrome's Trace Event Format, which is JSON."""
