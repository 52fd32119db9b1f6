"""`python -m nbprof`."""

import sys

from nbprof._cli import main

if __name__ == "__main__":
    sys.exit(main())
