import secrets

import pytest
from databases.harness import read

from langsift.databases import postgres_pages
from langsift.errors import PassingError

pytestmark = pytest.mark.parametrize("kind", ["postgres"])
COLUMNS = ["id", "small", "score", "price", "name", "ip", "code", "page_"]


@pytest.fixture
def by_pages(monkeypatch):
    """The tables that were read so."""
    tables, query = [], postgres_pages.PageRuns.query
    monkeypatch.setattr(
        postgres_pages.PageRuns,
        "query",
        lambda runs, table, values: tables.append(table) or query(runs, table, values),
    )
    return tables


@pytest.fixture
def shop(db):
    db.sql(
        r"""create table "it's" as select
            nullif(n, 7)::bigint * -1000000007 as id, nullif(n % 9, 3)::smallint as small,
            nullif(n, 5) / 7.0::float8 as score, (n / 8.0)::numeric(9, 3) as price,
            (array['Zoë 王', '', null, 'NULL', E'a\nb\x1f\x01', repeat('x', 3000)])[n % 6 + 1] as name,
            '10.0.0.0'::inet + n as ip, 'ab'::char(4) as code, n as page_
        from generate_series(1, 40000) as n""",
        """delete from "it's" where page_ between 10000 and 30000""",
        """update "it's" set name = 'moved' where page_ % 100 = 1""",
        "analyze",
    )
    return db


def can_scan_pages(db):
    return int(db.sql("show server_version_num")[0][0]) >= 140000


def test_a_large_table_reads_as_a_plain_scan_does(shop, by_pages):
    scanned = read(shop, COLUMNS, query="""select * from "it's" """)
    assert not by_pages
    assert len(scanned) == 19_999
    assert read(shop, COLUMNS, table="it's").equals(scanned)
    assert len(by_pages) == can_scan_pages(shop)


def test_row_security_still_applies(shop):
    shop.sql(
        """alter table "it's" enable row level security, force row level security""",
        """create policy few on "it's" using (page_ % 1000 = 2)""",
    )
    assert sorted(read(shop, ["page_"], table="it's")["page_"].to_pylist()) == [
        *range(2, 10_000, 1000),
        *range(30_002, 40_000, 1000),
    ]


@pytest.mark.parametrize(
    ("change", "rows"),
    [
        ("""revoke select on "it's" from tester""", 19_999),
        ("""create table child () inherits ("it's"); insert into child select * from "it's" """, 39_998),
    ],
)
def test_other_tables_get_a_plain_scan(shop, by_pages, change, rows):
    shop.sql(change, f"""grant select ({", ".join(COLUMNS)}) on "it's" to tester""")
    assert len(read(shop, COLUMNS, table="it's")) == rows
    assert not by_pages


def test_a_value_that_holds_the_separator_stops_the_reading(shop, monkeypatch):
    monkeypatch.setattr(secrets.SystemRandom, "sample", lambda *_: "\x1f\x01")
    if can_scan_pages(shop):
        with pytest.raises(PassingError, match="Try again"):
            read(shop, COLUMNS, table="it's")
