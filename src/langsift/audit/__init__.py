"""Shows whether the labels are right without a truth column, from the names and places that got them."""

from langsift.audit.audit import Audit

__all__ = ["Audit"]
