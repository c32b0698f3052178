"""What keeps a person from being picked out of the audit."""

FLOOR = 5  # no name or domain is shown for fewer customers
