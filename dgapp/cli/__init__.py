"""The command line, which also opens the window. Each imports only what it needs, to start soon."""

import sys
from collections.abc import Sequence
from pathlib import Path

from dgapp.cli.statuses import BAD_INPUT, FAILED, INTERRUPTED
from dgapp.core.failure import describe_failure
from dgapp.core.notice import InputError

_COMMANDS = ("run", "apply", "export", "table", "extract", "self-test")


def main(arguments: Sequence[str] | None = None) -> int:
    first, *rest = (sys.argv[1:] if arguments is None else arguments) or [""]
    try:
        if not (rest or first in _COMMANDS or first.startswith("-")):
            from dgapp.ui.application import launch

            return launch(Path(first) if first else None)

        from dgapp.cli.parser import make_parser

        options = make_parser().parse_args(
            ["self-test" if first == "--self-test" else first, *rest]
        )
        return options.command(options)
    except KeyboardInterrupt:
        return INTERRUPTED
    except BrokenPipeError:  # as when the output goes to `head`
        return FAILED
    except Exception as error:
        print(f"dgapp: {describe_failure(error)}", file=sys.stderr)
        return BAD_INPUT if isinstance(error, InputError) else FAILED
