"""`dask ...`, confined as a test needs: to 127.0.0.1, and away from the folder named first."""

import socket
import sys

HIDDEN_FOLDER = sys.argv.pop(1)


def confine(event: str, arguments: tuple) -> None:
    is_network = event in ("socket.bind", "socket.connect") and arguments[0].family != socket.AF_UNIX
    if is_network and arguments[1][0] != "127.0.0.1":
        raise RuntimeError(f"{event} to {arguments[1]}: this cluster stays on 127.0.0.1")
    if event in ("open", "os.mkdir") and str(arguments[0]).startswith(HIDDEN_FOLDER):
        raise RuntimeError(f"{arguments[0]} is on the caller's disk")


if __name__ == "__main__":
    sys.addaudithook(confine)
    from dask.__main__ import main

    main()
