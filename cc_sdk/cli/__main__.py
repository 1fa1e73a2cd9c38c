"""The `cc-sdk` program, which is also `python -m cc_sdk.cli`. It runs before anything that may not be installed."""

import signal
import sys

from cc_sdk.errors import CCError
from cc_sdk.packages import needing_packages


def run() -> None:
    # Unwinding removes partial files and stops other processes.
    for name in ("SIGTERM", "SIGHUP"):
        # Windows has no SIGHUP, and nohup ignores it.
        if (number := getattr(signal, name, None)) and signal.getsignal(number) is not signal.SIG_IGN:
            signal.signal(number, lambda number, _frame: sys.exit(128 + number))
    try:
        with needing_packages("The cc-sdk command"):
            from cc_sdk.cli.main import main

            main(prog_name="cc-sdk")
    except CCError as error:
        sys.exit(f"Error: {error}")


if __name__ == "__main__":
    run()
