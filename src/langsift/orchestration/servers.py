"""Finds the user's Prefect server, or starts a temporary one."""

import os
import subprocess
import sys
from collections.abc import Iterator
from contextlib import closing, contextmanager

from langsift.databases import masked
from langsift.errors import InputError, LangsiftError, PassingError

_ANSWER_SECONDS = 15
_START_SECONDS = 300  # the first start creates Prefect's database
_STOP_SECONDS = 20


@contextmanager
def any_server() -> Iterator[None]:
    """For a command at the terminal, which has its own output and should not wait long on a lost server."""
    os.environ.setdefault("PREFECT_LOGGING_HANDLERS_CONSOLE_LEVEL", "CRITICAL")
    os.environ.setdefault("PREFECT_CLIENT_MAX_RETRIES", "2")
    if configured_server():
        require_server("Start it, or unset PREFECT_API_URL to use a temporary one.")
        yield
    else:
        with _temporary_server():
            yield


def configured_server() -> str | None:
    from prefect.settings import get_current_settings

    return get_current_settings().api.url


def require_server(advice: str, seconds: float = _ANSWER_SECONDS) -> None:
    import httpx
    from prefect import get_client
    from prefect.settings import PREFECT_CLIENT_MAX_RETRIES, temporary_settings

    name = masked(configured_server() or "")
    with (
        temporary_settings({PREFECT_CLIENT_MAX_RETRIES: 0}),
        get_client({"timeout": seconds}, sync_client=True) as client,
    ):
        try:
            client.hello()
        except httpx.HTTPStatusError as error:
            if error.response.is_client_error:
                raise InputError(
                    f"The Prefect server at {name} answers with status {error.response.status_code}. "
                    "Check that PREFECT_API_URL ends in /api, and PREFECT_API_KEY or PREFECT_API_AUTH_STRING."
                ) from None
        except httpx.TransportError:
            pass
        else:
            return
    raise PassingError(f"The Prefect server at {name} does not answer. {advice}")


@contextmanager
def _temporary_server() -> Iterator[None]:
    from prefect.events.worker import EventsWorker
    from prefect.logging.handlers import APILogWorker
    from prefect.settings import PREFECT_API_URL, get_current_settings, temporary_settings

    # A corporate proxy cannot reach this machine's loopback, and has no business seeing the run.
    direct = os.environ.get("no_proxy", os.environ.get("NO_PROXY"))
    os.environ["no_proxy"] = direct if direct == "*" else ",".join(filter(None, [direct, "127.0.0.1"]))
    process = subprocess.Popen(
        [sys.executable, "-P", "-m", "langsift.orchestration.temporary_server"],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        env=os.environ | {"PREFECT_UI_ENABLED": "false"},
        start_new_session=True,  # it must outlast Ctrl-C, to record that the run was interrupted
    )
    assert process.stdin and process.stdout
    try:
        port = process.stdout.readline().decode().strip()
        with closing(process.stdin), temporary_settings({PREFECT_API_URL: f"http://127.0.0.1:{port}/api"}):
            try:
                require_server("", _START_SECONDS)
            except LangsiftError:
                raise LangsiftError(
                    "Prefect's temporary server did not start. `prefect server start` shows why; "
                    f"its database is in {get_current_settings().home}."
                ) from None
            try:
                yield
            finally:  # logs and task states are sent in the background
                APILogWorker.drain_all(timeout=_STOP_SECONDS)
                EventsWorker.drain_all(timeout=_STOP_SECONDS)
    finally:
        try:
            process.wait(_STOP_SECONDS)
        except subprocess.TimeoutExpired:
            process.kill()
            process.wait()
        process.stdout.close()
