"""`python -m tosa_opt`, and the `tosa-opt` script."""

import sys

from tosa_opt.supervisor import Status, supervise


def _command(argv: list[str], status: Status) -> int:
    from tosa_opt.opt import command  # Only the child process needs MLIR.

    return command(argv, status)


def main() -> None:
    sys.exit(supervise("tosa-opt", _command))


if __name__ == "__main__":
    main()
