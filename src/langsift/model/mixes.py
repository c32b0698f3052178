"""What each place and domain says about language, once the chance that it says nothing true is mixed in."""

from dataclasses import dataclass

import numpy as np

from langsift.arrays import Flags, Floats, Ints
from langsift.model.lookups import Kind, Lookups
from langsift.model.weights import Weights

_NEIGHBOURS = 0.04  # of a one-language provider's users, the share who follow its place's mix
_IP_REGION_NOISE = 0.25  # mobile networks and office VPNs put many addresses in another region
_LOCAL_SHARE = 0.15  # a language that a company's labels put above this somewhere is local there


@dataclass(frozen=True)
class LearntMixes:
    """A company's labelled customers, counted by language. Rows follow place ids and domain classes."""

    overall: Floats
    places: Floats
    domains: Floats  # the shipped classes, then one for each of the company's own domains
    domain_parents: Ints  # for each of those classes, the shipped class that it falls back on
    trust: float  # how many customers the shipped mixes count for


def normalised(values: Floats) -> Floats:
    shares: Floats = values / np.maximum(values.sum(axis=-1, keepdims=True), 1e-30)
    return shares


class Mixes:
    def __init__(self, lookups: Lookups, weights: Weights, learnt: LearntMixes | None = None) -> None:
        self._learnt = learnt
        self.world = normalised((lookups.world + 1e-5) ** weights.prior)
        self.prior = self._updated(self.world, learnt and learnt.overall)
        self.place_shared = lookups.shared
        self.place_share = lookups.share

        places = learnt and learnt.places
        self.country = np.stack(  # by column, then by IP
            [
                self._updated(self._noisy(lookups.share, noise), places)
                for noise in (weights.country_noise, weights.ip_noise)
            ]
        )
        self.country[:, 0] = self.prior
        home = lookups.share[lookups.country_of]
        within = [
            (1 - noise) * lookups.share + noise * home for noise in (weights.region_noise, _IP_REGION_NOISE)
        ]
        self.region = np.stack(
            [self._updated(self._noisy(mix, weights.country_noise), places) for mix in within]
        )
        self.region_home = self.country[0, lookups.country_of]
        self.region[:, 0] = self.prior
        self.place_local = self._local(lookups.local, self.country[0], places)

        parents = learnt.domain_parents if learnt else np.arange(len(lookups.domain_kind))
        self.domain_kind = lookups.domain_kind[parents]
        self.domain_place = lookups.domain_place[parents]
        self.domain_country = lookups.country_of[self.domain_place]
        self.domain_language = lookups.domain_language[parents]
        named: Flags = self.domain_language[:, None] == np.arange(len(lookups.languages))
        has_language = named.any(axis=1, keepdims=True)
        around = lookups.share[self.domain_place]
        self.domain_share = normalised(np.where(has_language, named + _NEIGHBOURS * around, around))
        noise = np.array(
            [1, 1, 1, 1, weights.provider_noise, weights.suffix_noise, weights.weak_suffix_noise]
        )
        noise = noise[self.domain_kind, None]
        mix = self._noisy(self.domain_share, noise)
        mix[self.domain_kind == Kind.GLOBAL] = normalised(
            self.prior * (1 - lookups.national_mail) ** weights.global_provider
        )
        counts = learnt and learnt.domains
        self.domain = self._updated(mix, counts)
        self.domain_home = self._noisy(lookups.share[self.domain_country], noise)
        self.domain_local = np.where(has_language, named, lookups.local[self.domain_place])
        self.domain_shared = lookups.shared[self.domain_place] & ~has_language
        if learnt:
            own = np.arange(len(parents)) >= len(lookups.domain_kind)
            self.domain_kind[own & (self.domain_kind < Kind.PROVIDER)] = Kind.SUFFIX
            self.domain_local = self._local(self.domain_local, self.domain, counts)
            self.domain_local[self.domain_kind < Kind.PROVIDER] = False
            self.domain_share = np.where(own[:, None], self.domain, self.domain_share)
            self.place_share = self._updated(lookups.share, places)

    def _noisy(self, share: Floats, noise: float | Floats) -> Floats:
        return normalised((1 - noise) * share + noise * self.prior)

    def _updated(self, mix: Floats, counts: Floats | None) -> Floats:
        if counts is None or self._learnt is None:
            return mix
        return normalised(counts + self._learnt.trust * mix)

    @staticmethod
    def _local(shipped: Flags, mix: Floats, counts: Floats | None) -> Flags:
        return shipped if counts is None else shipped | (mix >= _LOCAL_SHARE) & (counts >= 5)
