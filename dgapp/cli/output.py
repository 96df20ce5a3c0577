"""What the commands print."""

import sys
from collections.abc import Iterable

from dgapp.core.notice import Notice


def print_notices(notices: Iterable[Notice]) -> None:
    for notice in dict.fromkeys(notices):
        print(f"{notice.severity}: {notice}", file=sys.stderr)


def print_text(text: str) -> None:
    """Print in UTF-8 whatever the locale, which could not otherwise spell every name."""
    sys.stdout.buffer.write(text.encode())
    sys.stdout.buffer.flush()
