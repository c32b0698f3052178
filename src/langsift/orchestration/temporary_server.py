"""Prefect's temporary server as a program: it prints its port, and serves until standard input closes.

Prefect's own launcher writes to the caller's standard output, gives up after 20 seconds, and leaves the
server running if the caller is killed. A pipe closes however its owner ends.
"""

import socket
import sys
import threading


def main() -> None:
    listener = socket.create_server(("127.0.0.1", 0))
    print(listener.getsockname()[1], flush=True)  # requests wait in the socket's queue until we are ready

    import uvicorn
    from prefect.server.api.server import create_app

    server = uvicorn.Server(uvicorn.Config(create_app(ephemeral=True, final=True), log_level="critical"))

    def stop_with_parent() -> None:
        sys.stdin.read()
        server.should_exit = True

    threading.Thread(target=stop_with_parent, daemon=True).start()
    server.run([listener])


if __name__ == "__main__":
    main()
