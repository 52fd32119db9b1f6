"""Why a compiled program is slow. Each rule recognises one computation in what was written."""
