import re
import shlex
from pathlib import Path

import psycopg
import pytest
from product import command, customers
from servers import postgres  # noqa: F401

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def test_the_readmes_commands_work(tmp_path, postgres):  # noqa: F811
    """All but its two make targets: one is this suite, and test_demo.py runs the other's command."""
    table = customers(3000).rename_columns({"true_language": "language"}).to_pandas()
    table.loc[1000:, "language"] = None
    table.to_csv(tmp_path / "customers.csv", index=False)
    url = postgres.database()
    with psycopg.connect(url) as connection:
        connection.execute("create table customers as select 1 as id, 'k9@web.de' as email")

    lines = re.findall(
        r"^langsift (\w+ (?:--|\S+\.csv|postgres).*)$", PAGES[0].read_text("utf-8"), re.MULTILINE
    )
    assert [line.split()[0] for line in lines] == ["run", "explain", "run", "evaluate", "fit", "run"]
    for line in lines:
        command(*shlex.split(line.replace("postgresql://etl@db/shop", url)), cwd=tmp_path)

    assert {"labels.csv", "audit.html", "shop.model", "labels.xlsx"} <= {
        path.name for path in tmp_path.iterdir()
    }
    with psycopg.connect(url) as connection:
        assert connection.execute("select id, language from customer_language").fetchall() == [(1, "de")]


def test_the_python_example_works():
    names = {}
    exec(
        re.search(r"```python\n(.*?)```", (ROOT / "docs/options.md").read_text("utf-8"), re.DOTALL)[1], names
    )
    assert names["customers"]["language"].tolist() == ["fr"]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / file if file else page
        assert target.exists(), file
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.MULTILINE)
            assert anchor in [
                re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings
            ]
