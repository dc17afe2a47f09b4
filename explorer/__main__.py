"""`python -m explorer` is the `fantail` command."""

import sys

from explorer.cli import main

sys.exit(main())
