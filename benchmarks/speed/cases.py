"""What is measured, what each figure is compared with, and its target."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from benchmarks.speed import data, databases
from benchmarks.speed.measuring import FULL_ROWS, Bench, Measure

_MILLION, _SLOW_ROWS, _FEW_ROWS = 1_000_000, 300_000, 100
_DATABASES = {"postgres": "PostgreSQL", "mariadb": "MariaDB", "sqlite": "SQLite", "duckdb": "DuckDB"}


@dataclass(frozen=True)
class Comparison:
    quantity: str  # an attribute of `Measure`
    against: str | None  # a case's name, or None for the quantity itself in GB
    at_least: float | None = None
    at_most: float | None = None
    added: bool = False  # show the difference as well


@dataclass(frozen=True)
class Case:
    work: str
    measure: Callable[[Bench], Measure]
    comparisons: tuple[Comparison, ...] = ()
    by_default: bool = True


def _baseline(name: str, bench: Bench, rows: int = FULL_ROWS) -> Measure:
    rows = bench.scaled(rows)
    files = [bench.customers(rows), bench.scratch / "baseline.parquet"]
    files += [] if name == "floor" else [data.country_mmdb()]
    return bench.python(rows, "-m", "benchmarks.speed.baselines", name, *files)


def _run(
    bench: Bench, *options: object, rows: int = FULL_ROWS, suffix: str = "parquet", mix: str = "shop"
) -> Measure:
    rows, labels = bench.scaled(rows), bench.scratch / f"labels.{suffix}"
    labels.unlink(missing_ok=True)
    return bench.langsift(rows, "run", bench.customers(rows, suffix, mix), "--to", labels, *options)


def _with_geoip(file: Callable[[], Path], bench: Bench) -> Measure:
    return _run(bench, "--geoip", file())


def _with_report(bench: Bench, *options: object) -> Measure:
    page = bench.scratch / "report.html"
    return replace(_run(bench, "--report", page, *options), page_bytes=page.stat().st_size)


def _fit(bench: Bench) -> Measure:
    rows = bench.scaled(_MILLION)
    known = bench.customers(rows, mix="known")
    return bench.langsift(
        rows, "fit", known, "--truth", "true_language", "--to", bench.scratch / "shop.model"
    )


def _with_model(bench: Bench) -> Measure:
    if not (bench.scratch / "shop.model").exists():
        _fit(bench)
    return _run(bench, "--model", bench.scratch / "shop.model")


def _flow(bench: Bench) -> Measure:
    run = partial(_run, bench, "--prefect", "--report", "none", rows=_FEW_ROWS)
    if not (bench.scratch / "prefect").exists():  # the very first start also creates Prefect's database
        run()
    return run()


def _label(bench: Bench, rows: int = FULL_ROWS, calls: int = 1) -> Measure:
    rows = bench.scaled(rows)
    return bench.python(
        rows, "-m", "benchmarks.speed.label_calls", bench.customers(rows), calls, times_itself=True
    )


def _spark(bench: Bench) -> Measure:
    rows = bench.scaled(FULL_ROWS)
    files = bench.customers(rows), bench.scratch / "spark"
    measure = bench.python(rows, "-m", "benchmarks.speed.spark_job", *files, times_itself=True)
    return replace(measure, peak_bytes=0)  # the JVM and its workers are not this process's to count


def _explain(bench: Bench) -> Measure:
    customer = "--name", "Marie Tremblay", "--email", "mt84@gmail.com", "--ip", "24.48.0.1"
    return bench.langsift(1, "explain", *customer)


def _in_database(run: Callable[[Bench, str, int], Measure], kind: str, bench: Bench) -> Measure:
    return run(bench, kind, bench.scaled(_MILLION))


def _rate(against: str, at_least: float | None = None) -> tuple[Comparison]:
    return (Comparison("rate", against, at_least),)


_QUICK_START = (Comparison("seconds", "import", at_most=2),)

CASES = {
    "usual": Case(
        "Baseline: pandas `.apply`, tldextract and geoip2",
        partial(_baseline, "usual", rows=_SLOW_ROWS),
        _rate("expert"),
    ),
    "expert": Case("Baseline: cached tldextract, maxminddb's C reader", partial(_baseline, "expert")),
    "floor": Case("Baseline: DuckDB only reads and writes", partial(_baseline, "floor"), _rate("expert")),
    "bayes": Case(
        "`bayes`, Parquet to Parquet",
        _run,
        (*_rate("expert", 2), Comparison("peak_bytes", None, at_most=1.5)),
    ),
    "sift": Case(
        "`sift`, Parquet to Parquet", lambda bench: _run(bench, "--method", "sift"), _rate("expert", 5)
    ),
    "csv": Case("CSV to CSV", partial(_run, suffix="csv"), _rate("bayes", 0.7)),
    "frame": Case("`label()` on a DataFrame, the call alone", _label, _rate("bayes", 0.7)),
    "postgres-night": Case(
        "PostgreSQL to PostgreSQL, 1% changed",
        lambda bench: databases.postgres_night(bench, bench.scaled(FULL_ROWS)),
        _rate("bayes", 0.4),
    ),
    "geoip-country": Case(
        "A country `--geoip` file", partial(_with_geoip, data.country_mmdb), _rate("bayes", 0.9)
    ),
    "100m": Case(
        "`bayes`, ten times the rows",
        partial(_run, rows=10 * FULL_ROWS),
        (Comparison("seconds", "bayes", at_most=11), Comparison("peak_bytes", "bayes", at_most=1.25)),
        by_default=False,
    ),
    "import": Case(
        'Baseline: `python -c "import pandas, duckdb"`',
        lambda bench: bench.python(0, "-c", "import pandas, duckdb"),
    ),
    "small": Case("`run` on a small file", partial(_run, rows=_FEW_ROWS), _QUICK_START),
    "explain": Case("`explain`", _explain, _QUICK_START),
    "label-first": Case("`label()`, the first call", partial(_label, rows=_FEW_ROWS)),
    "label-again": Case(
        "`label()`, the second call",
        partial(_label, rows=_FEW_ROWS, calls=2),
        (Comparison("seconds", "label-first", at_most=0.05),),
    ),
    "non-latin": Case("Mostly non-Latin names", partial(_run, mix="non-latin"), _rate("bayes")),
    "geoip-city": Case("A city `--geoip` file, IPv4", partial(_with_geoip, data.city_mmdb), _rate("bayes")),
    "excel": Case("Excel to Excel", partial(_run, rows=_SLOW_ROWS, suffix="xlsx"), _rate("bayes")),
    "report": Case(
        "With `--report`",
        _with_report,
        (
            Comparison("seconds", "bayes", at_most=1.5, added=True),
            Comparison("peak_bytes", "bayes", added=True),
        ),
    ),
    "sift-report": Case(
        "`sift` with `--report`",
        lambda bench: _with_report(bench, "--method", "sift"),
        (Comparison("seconds", "sift", added=True),),
    ),
    "spark": Case("Spark in local mode, the job alone", _spark, _rate("bayes")),
    "million": Case("`bayes` on a tenth of the rows", partial(_run, rows=_MILLION)),
    "fit": Case("`fit` on those rows", _fit, (Comparison("seconds", "million", at_most=5),)),
    "model": Case("With that `--model`", _with_model, _rate("bayes")),
    "flow": Case("`run --prefect`, temporary server", _flow, (Comparison("seconds", "small", added=True),)),
    **{
        f"{kind}-{name}": Case(f"{title}, {name} run", partial(_in_database, run, kind), _rate("bayes"))
        for kind, title in _DATABASES.items()
        for name, run in (("first", databases.first_run), ("unchanged", databases.unchanged_run))
    },
}
