"""Runs langsift as a user would, in an environment that keeps Prefect away from their own settings."""

import os
import subprocess
import sys
from pathlib import Path

PROGRAM = Path(sys.executable).with_name("langsift")

# Every Python process of a test notes the hosts that it looks up or connects to.
_WATCHER = """
import os, sys

def watch(event, arguments):
    if event == "socket.getaddrinfo":
        host = arguments[0]
    elif event == "socket.connect" and isinstance(arguments[1], tuple):
        host = arguments[1][0]
    else:
        return
    with open(os.path.join(os.path.dirname(__file__), "hosts"), "a") as hosts:
        print(host.decode() if isinstance(host, bytes) else host, file=hosts)

sys.addaudithook(watch)
"""


class Shell:
    def __init__(self, folder: Path, **variables: str):
        self.folder, self.watcher, self.output = folder, folder / "watcher", ""
        self.watcher.mkdir()
        (self.watcher / "sitecustomize.py").write_text(_WATCHER)
        self.home = folder / "prefect"
        inherited = {
            name: value
            for name, value in os.environ.items()
            if not name.upper().startswith(("PREFECT_", "PG")) and not name.upper().endswith("_PROXY")
        }
        self.environment = inherited | {"PREFECT_HOME": str(self.home), "PYTHONPATH": str(self.watcher)}
        self.environment |= variables

    def run(self, *command, cwd=None, **variables: str) -> subprocess.CompletedProcess:
        done = subprocess.run(
            command,
            cwd=cwd or self.folder,
            env=self.environment | variables,
            capture_output=True,
            text=True,
            timeout=600,
        )
        self.output += done.stdout + done.stderr
        return done

    def langsift(self, *arguments, **settings) -> subprocess.CompletedProcess:
        return self.run(PROGRAM, *arguments, **settings)

    def hosts(self) -> set[str]:
        return set((self.watcher / "hosts").read_text().split())
