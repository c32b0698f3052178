"""What keeps a person from being picked out of the audit."""

FLOOR = 5  # no name or domain is shown for fewer customers


def coarse(customers: int) -> int:
    """A count that goes with a name or a domain, as the report gives it.

    Hiding small counts is not enough, since a total less its parts gives them back. Multiples of the floor
    have no sum or difference below it.
    """
    return customers // FLOOR * FLOOR
