"""Which listed provider or suffix each mail host belongs to."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from langsift.arrays import Flags, Ints, coded, numbers, stretches, table_of, taken, texts
from langsift.grouping import distinct_keys
from langsift.model.lookups import Kind
from langsift.model.rules import Rules
from langsift.parsing.emails import Hosts, distinct_hosts, first_labels


@dataclass(frozen=True)
class Domains:
    hosts: Hosts
    matched: pa.Table  # the output of `sql/hosts.sql`
    of_row: Ints  # each row's class
    is_provider: Flags  # whether each row's domain is a listed one


class DomainFinder:
    def __init__(self, rules: Rules, domains: Mapping[str, tuple[int, bool]]) -> None:
        self._rules = rules
        # By entry: nothing listed, each listed domain, and no address at all.
        self._classes = np.array([Kind.UNKNOWN, *(domain_id for domain_id, _ in domains.values()), Kind.NONE])
        self._providers = np.array([False, *(is_provider for _, is_provider in domains.values()), False])
        self._first_labels = first_labels(domains)
        rules.define("domains", lambda: _by_label(list(domains)))
        rules.define("public_suffixes", _public_suffixes)

    def find(self, emails: pa.StringArray) -> Domains:
        hosts = distinct_hosts(emails, self._first_labels)
        numbered = table_of(host_id=np.arange(len(hosts.distinct)), host=hosts.distinct)
        matched = self._rules.run("hosts", hosts=numbered)
        entries = np.full(len(hosts.distinct), -1)
        entries[numbers(matched["host_id"])] = numbers(matched["entry_id"])
        classes, providers = (
            by_entry[entries].take(hosts.of_row) for by_entry in (self._classes, self._providers)
        )
        return Domains(hosts, matched, classes, providers)

    def registered(self, domains: Domains) -> pa.DictionaryArray:
        """Each row's registered domain (`example.co.uk` for `mail.example.co.uk`), or NULL.

        The dictionary may hold a domain more than once.
        """
        hosts, found = domains.hosts, self._rules.run("registered_domains", matched_hosts=domains.matched)
        positions = np.full(len(hosts.distinct), -1)
        positions[numbers(found["host_id"])] = np.arange(len(found))
        at = positions.take(hosts.of_row)
        if not len(found):
            return coded(at * 0, [""], at >= 0)
        # Where hosts were counted as one and their first label is the registered name, each has its own.
        own = numbers(found["is_whole_host"]).take(at) & (hosts.label_end > hosts.label_start)
        codes, rows = distinct_keys(hosts.label_key * own + at.astype(np.uint64))
        starts = hosts.label_start[rows]
        labels = stretches(hosts.data, starts, np.where(own[rows], hosts.label_end[rows], starts))
        endings = pa.concat_arrays([found[name].chunk(0) for name in ("registered_domain", "public_suffix")])
        endings = taken(endings, np.maximum(at[rows], 0) + len(found) * own[rows])
        return coded(codes, pc.binary_join_element_wise(labels, endings, texts([""])[0]), at >= 0)


def _by_label(domains: list[str]) -> pa.Table:
    labels = [domain.split(".")[::-1] for domain in domains]
    columns = {f"label_{n + 1}": [parts[n] if n < len(parts) else "" for parts in labels] for n in range(4)}
    return table_of(entry_id=np.arange(1, len(labels) + 1), depth=np.array(list(map(len, labels))), **columns)


def _public_suffixes() -> pa.Table:
    from tldextract import TLDExtract

    # Without both arguments tldextract downloads its list and writes a cache.
    suffixes = sorted(TLDExtract(suffix_list_urls=(), cache_dir=None).tlds)
    return table_of(suffix=suffixes, depth=np.array([suffix.count(".") + 1 for suffix in suffixes]))
