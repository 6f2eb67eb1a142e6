"""The `lifeleap` command."""

import signal
import sys

from . import _core


def main() -> int:
    # The shell handles Ctrl-C itself.
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    return _core.main(["lifeleap", *sys.argv[1:]])


if __name__ == "__main__":
    sys.exit(main())
