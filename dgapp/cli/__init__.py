"""The command line, which also opens the window. Each imports only what it needs, to start soon."""

import sys
from argparse import Namespace
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path

from dgapp.cli.statuses import BAD_INPUT, FAILED, INTERRUPTED
from dgapp.core.failure import describe_failure
from dgapp.core.notice import InputError
from dgapp.core.system import collect_rarely

_COMMANDS = ("run", "apply", "export", "table", "extract", "self-test")
_FIRST_WORKERS = 5  # enough for the outer folds


def main(arguments: Sequence[str] | None = None) -> int:
    first, *rest = (sys.argv[1:] if arguments is None else arguments) or [""]
    try:
        if not (rest or first in _COMMANDS or first.startswith("-")):
            from dgapp.ui.application import launch

            return launch(Path(first) if first else None)

        collect_rarely()
        from dgapp.cli.parser import make_parser

        options = make_parser().parse_args(
            ["self-test" if first == "--self-test" else first, *rest]
        )
        return _carry_out(options)
    except KeyboardInterrupt:
        return INTERRUPTED
    except BrokenPipeError:  # as when the output goes to `head`
        return FAILED
    except Exception as error:
        print(f"dgapp: {describe_failure(error)}", file=sys.stderr)
        return BAD_INPUT if isinstance(error, InputError) else FAILED


def _carry_out(options: Namespace) -> int:
    if options.command == "table":
        from dgapp.cli.table import table

        return table(options)
    if options.command == "extract":
        from dgapp.cli.extract import extract

        return extract(options)
    with ExitStack() as stack:
        if options.command == "run" and not options.scheduler:
            from dgapp.executors.cores import Cores

            options.cores = stack.enter_context(Cores(options.workers))
            options.cores.start(_FIRST_WORKERS)  # which get ready while the rest is imported
        from dgapp.cli import commands

        return getattr(commands, options.command)(options)
