"""Start dgapp."""

from multiprocessing import freeze_support

from dgapp.cli import main

if __name__ == "__main__":
    freeze_support()  # in the built app, a helper process starts here too
    raise SystemExit(main())
