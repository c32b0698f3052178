import pyarrow as pa
from tldextract import TLDExtract

from langsift.model.engine import Engine
from langsift.options import Options


def test_registered_domains_are_tldextracts():
    hosts = [
        "one.de",
        "two.de",
        "a.one.de",
        "b.one.de",
        "ONE.de",
        "web.de",
        "mail.two.co.uk",
        "x.co.uk",
        "y.co.uk",
    ]
    hosts += ["a.b.c.k12.ca.us", "müller.de", "gmail.com", "three.com"]
    extract = TLDExtract(suffix_list_urls=(), cache_dir=None)
    emails = pa.array([*(f"k9@{host}" for host in hosts), "k9@four.com>", "n/a", "k9@localhost"])
    expected = [
        *(extract(host.lower()).top_domain_under_public_suffix for host in hosts),
        "four.com",
        None,
        None,
    ]
    domains = Engine(Options(method="sift")).domains
    assert domains.registered(domains.find(emails)).to_pylist() == expected
    assert domains.registered(domains.find(emails[-2:])).to_pylist() == [None, None]
