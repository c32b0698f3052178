"""Which listed provider or suffix each mail host belongs to."""

from collections.abc import Mapping

import numpy as np
import pyarrow as pa

from langsift.arrays import Flags, Ints, coded, distinct, numbers, table_of
from langsift.model.lookups import Kind
from langsift.model.rules import Rules
from langsift.parsing.emails import distinct_hosts, first_labels
from langsift.parsing.keys import KeyIndex


class DomainFinder:
    def __init__(self, rules: Rules, domains: Mapping[str, tuple[int, bool]]) -> None:
        self._rules = rules
        # By entry: nothing listed, each listed domain, and no address at all.
        self._classes = np.array([Kind.UNKNOWN, *(domain_id for domain_id, _ in domains.values()), Kind.NONE])
        self._providers = np.array([False, *(is_provider for _, is_provider in domains.values()), False])
        self._telling = first_labels(domains)
        rules.define("domains", lambda: _by_label(list(domains)))
        rules.define("public_suffixes", _public_suffixes)

    def find(self, emails: pa.StringArray) -> tuple[Ints, Flags]:
        """Each row's class of domain, and whether it is a listed provider."""
        row_host, hosts, matched = self._matched(emails, self._telling)
        entries = np.full(hosts, -1)
        entries[numbers(matched["host_id"])] = numbers(matched["entry_id"])
        return self._classes[entries].take(row_host), self._providers[entries].take(row_host)

    def registered(self, emails: pa.StringArray) -> pa.DictionaryArray:
        """Each row's registered domain (`example.co.uk` for `mail.example.co.uk`), or NULL."""
        row_host, hosts, matched = self._matched(emails, None)
        found = self._rules.run("registered_domains", matched_hosts=matched)
        codes, domains = distinct(found["registered_domain"].combine_chunks())
        by_host = np.full(hosts, -1, np.int32)
        by_host[numbers(found["host_id"])] = codes
        by_row = by_host.take(row_host)
        return coded(np.maximum(by_row, 0), domains, by_row >= 0)

    def _matched(self, emails: pa.StringArray, telling: KeyIndex | None) -> tuple[Ints, int, pa.Table]:
        row_host, hosts = distinct_hosts(emails, telling)
        return (
            row_host,
            len(hosts),
            self._rules.run("hosts", hosts=table_of(host_id=np.arange(len(hosts)), host=hosts)),
        )


def _by_label(domains: list[str]) -> pa.Table:
    labels = [domain.split(".")[::-1] for domain in domains]
    columns = {f"label_{n + 1}": [parts[n] if n < len(parts) else "" for parts in labels] for n in range(4)}
    return table_of(entry_id=np.arange(1, len(labels) + 1), depth=np.array(list(map(len, labels))), **columns)


def _public_suffixes() -> pa.Table:
    from tldextract import TLDExtract

    # Without both arguments tldextract downloads its list and writes a cache.
    suffixes = sorted(TLDExtract(suffix_list_urls=(), cache_dir=None).tlds)
    return table_of(suffix=suffixes, depth=np.array([suffix.count(".") + 1 for suffix in suffixes]))
