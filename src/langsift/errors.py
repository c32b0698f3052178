"""Failures that langsift can explain. Their messages hold no customer's value and no password."""

import difflib
from collections.abc import Iterable


class LangsiftError(Exception):
    """A final failure: trying again will not help."""

    exit_status = 1


class InputError(LangsiftError, ValueError):
    """A bad call or bad input, which the user can put right."""

    exit_status = 2


class RefusedError(LangsiftError):
    """A publishing check stopped the run. The published labels are untouched."""

    exit_status = 3


class PassingError(LangsiftError):
    """A failure that may pass, such as a server that is down. Only these are retried."""


def nearest(word: str, choices: Iterable[str]) -> str:
    """A sentence to append to an error, naming the choice that `word` was probably meant to be."""
    by_key = {choice.casefold(): choice for choice in choices}
    matches = difflib.get_close_matches(word.casefold(), by_key, n=1)
    return f' Did you mean "{by_key[matches[0]]}"?' if matches else ""
