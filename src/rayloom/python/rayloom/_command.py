"""What `rayloom render` becomes with --scheduler or --workers. It has checked the arguments."""

import argparse
import os
import sys

from ._errors import ArgumentError, Error
from ._loading import ctrl_c_deferred


def say(line: str) -> None:
    print(line, file=sys.stderr)


def warn(message: str) -> None:
    say(f"rayloom: warning: {message}")


def main() -> int:
    parser = argparse.ArgumentParser(allow_abbrev=False, add_help=False)
    parser.add_argument("--scheduler")
    parser.add_argument("--workers", type=int)
    own, words = parser.parse_known_args()
    try:
        with ctrl_c_deferred():
            from ._cluster import run
            from ._job import parse_arguments
        written = 0
        arguments = parse_arguments([os.fsencode(word) for word in words])
        for file in run(arguments, own.scheduler, own.workers, warn, warn):
            say(f"Wrote {file}")
            written += 1
        if written == 0:
            say("Every file is there already.")
    except (Error, KeyboardInterrupt) as error:
        say(f"rayloom: error: {str(error) or 'interrupted'}")
        return 2 if isinstance(error, ArgumentError) else 1
    return 0


if __name__ == "__main__":
    sys.exit(main())
