"""``python -m specmmd`` is the ``specmmd`` command."""

import sys

from specmmd._cli import main

if __name__ == "__main__":
    sys.exit(main())
