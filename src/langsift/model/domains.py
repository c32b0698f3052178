"""Which listed provider or suffix each mail host belongs to."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from langsift.arrays import Flags, Ints, distinct, numbers
from langsift.model.lookups import Kind
from langsift.model.rules import Rules


@dataclass(frozen=True)
class Hosts:
    row_host: Ints  # each row's position among the distinct hosts
    matched: pa.Table  # the output of `sql/hosts.sql`
    domain_id: Ints  # for each distinct host, its class
    is_provider: Flags  # for each distinct host


class DomainFinder:
    def __init__(self, rules: Rules, domains: Mapping[str, tuple[int, bool]]) -> None:
        self._rules = rules
        self._classes = np.array([Kind.UNKNOWN, *(domain_id for domain_id, _ in domains.values())])
        self._providers = np.array([False, *(is_provider for _, is_provider in domains.values())])
        rules.define("domains", lambda: _by_label(list(domains)))
        rules.define("public_suffixes", _public_suffixes)

    def find(self, hosts: pa.StringArray) -> Hosts:
        row_host, values = distinct(hosts)
        matched = self._rules.run("hosts", hosts={"host_id": np.arange(len(values)), "host": values})
        host_ids, entries = numbers(matched["host_id"]), numbers(matched["entry_id"])
        domain_id, is_provider = np.zeros(len(values), np.intp), np.zeros(len(values), bool)
        domain_id[host_ids], is_provider[host_ids] = self._classes[entries], self._providers[entries]
        return Hosts(row_host, matched, domain_id, is_provider)

    def registered(self, hosts: Hosts) -> pa.DictionaryArray:
        """Each row's registered domain (`example.co.uk` for `mail.example.co.uk`), or NULL."""
        found = self._rules.run("registered_domains", matched_hosts=hosts.matched)
        codes, domains = distinct(found["registered_domain"].combine_chunks())
        by_host = np.full(len(hosts.domain_id), -1, np.int32)
        by_host[numbers(found["host_id"])] = codes
        by_row = by_host[hosts.row_host]
        return pa.DictionaryArray.from_arrays(pa.array(by_row, mask=by_row < 0), domains)


def _by_label(domains: list[str]) -> pa.Table:
    labels = [domain.split(".")[::-1] for domain in domains]
    columns = {f"label_{n + 1}": [parts[n] if n < len(parts) else "" for parts in labels] for n in range(4)}
    return pa.table({"entry_id": np.arange(1, len(labels) + 1), "depth": list(map(len, labels)), **columns})


def _public_suffixes() -> pa.Table:
    from tldextract import TLDExtract

    # Without both arguments tldextract downloads its list and writes a cache.
    suffixes = sorted(TLDExtract(suffix_list_urls=(), cache_dir=None).tlds)
    return pa.table({"suffix": suffixes, "depth": [suffix.count(".") + 1 for suffix in suffixes]})
