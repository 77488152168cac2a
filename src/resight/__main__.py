"""``python -m resight``."""

from resight.cli import main

main()
