"""Turns counts into a model's tables. Nothing that fewer than five customers share gets into one."""

import numpy as np
import pandas as pd

from langsift.audit.privacy import FLOOR
from langsift.fitting.counting import Counted
from langsift.model.engine import Engine
from langsift.model.fitted import Counts, Fitted, shipped_class
from langsift.model.mixes import normalised

_MOST_DOMAINS = 2000  # each is a class of its own, and many more would slow labelling
_MOST_NAMES = 200_000
_LEAST_SURPRISE = 2.0  # nats by which a domain's languages must beat those of its shipped class


class Learner:
    def __init__(self, engine: Engine, counted: Counted) -> None:
        self._lookups = engine.lookups
        self._tables = {name: counted.table(name).to_pandas() for name in counted.tables}
        self._totals = {
            name: self._tables[name].groupby(["language", "fold"], as_index=False)["customers"].sum()
            for name in self._tables.keys() & {"names"}
        }
        for name in self._tables.keys() & {"names", "domains"}:
            self._tables[name] = _shared(self._tables[name])

    def model(self, without_fold: int | None = None, only_names: set[str] | None = None) -> Fitted:
        """From every labelled customer, or from all but one fold; then only some names need be kept."""
        tables = {name: table[table["fold"] != without_fold] for name, table in self._tables.items()}
        places = tables["places"]
        parts: dict[str, dict[str, Counts]] = {"places": self._nested(places[places["item"] != ""])}
        overall = self._flat(places[~places["item"].str.contains("-")])
        if "domains" in tables:
            parts["classes"], parts["domains"] = self._domains(tables["classes"], _shared(tables["domains"]))
        words: Counts = {}
        if "names" in tables:
            names = _shared(tables["names"])
            names = names[
                names["item"].isin(names.groupby("item")["customers"].sum().nlargest(_MOST_NAMES).index)
            ]
            parts["names"] = self._nested(
                names if only_names is None else names[names["item"].isin(only_names)]
            )
            words = self._flat(self._totals["names"][self._totals["names"]["fold"] != without_fold])
        return Fitted({}, overall, words=words, **parts)

    def _domains(
        self, classes: pd.DataFrame, domains: pd.DataFrame
    ) -> tuple[dict[str, Counts], dict[str, Counts]]:
        """Keeps the domains whose users differ most from their class, and takes them out of that class."""
        lookups = self._lookups
        domains = domains.groupby(["item", "language"], as_index=False)[["customers"]].sum()
        parents = {domain: shipped_class(domain, lookups) for domain in domains["item"].unique()}
        parent = domains["item"].map(parents).to_numpy(np.intp)
        by_class = np.zeros((len(lookups.domain_classes), len(lookups.languages)), np.intp)
        class_ids = classes["item"].map({name: number for number, name in enumerate(lookups.domain_classes)})
        np.add.at(by_class, (class_ids.to_numpy(np.intp), classes["language"]), classes["customers"])

        own_share = domains["customers"] / (domains.groupby("item")["customers"].transform("sum") + 1)
        # A class of a few large domains is just their sum, so judge them against all customers instead.
        unplaced = lookups.domain_place[parent] == 0
        usual = np.where(
            unplaced,
            normalised(by_class.sum(axis=0) + 1e-3)[domains["language"]],
            normalised(by_class + 1e-3)[parent, domains["language"]],
        )
        surprise = (domains["customers"] * np.log(own_share / usual)).groupby(domains["item"]).sum()
        kept = (
            domains["item"]
            .isin(surprise[surprise > _LEAST_SURPRISE].nlargest(_MOST_DOMAINS).index)
            .to_numpy()
        )
        np.subtract.at(by_class, (parent[kept], domains["language"][kept]), domains["customers"][kept])

        class_id, language = np.nonzero(by_class > 0)
        rest = pd.DataFrame(
            {
                "item": np.array(lookups.domain_classes)[class_id],
                "language": language,
                "customers": by_class[class_id, language],
            }
        )
        return self._nested(rest), self._nested(domains[kept])

    def _nested(self, table: pd.DataFrame) -> dict[str, Counts]:
        sums = table.groupby(["item", "language"], as_index=False)["customers"].sum()
        nested: dict[str, Counts] = {}
        for item, language, customers in zip(*(sums[column].tolist() for column in sums), strict=True):
            nested.setdefault(item, {})[self._lookups.languages[language]] = customers
        return nested

    def _flat(self, table: pd.DataFrame) -> Counts:
        return self._nested(table.assign(item="")).get("", {})


def _shared(table: pd.DataFrame) -> pd.DataFrame:
    return table[table.groupby("item")["customers"].transform("sum") >= FLOOR]
