"""The results as a Markdown table."""

from collections.abc import Mapping

from benchmarks.speed.cases import CASES, Comparison
from benchmarks.speed.measuring import Measure

_HEADER = ("Case", "Work", "Rows", "Seconds", "Rows/s", "Peak MB", "Ratio", "Target")
_ALIGNMENT = ("---", "---", "---:", "---:", "---:", "---:", "---", "---")
_QUANTITIES = {"rate": "rate", "seconds": "time", "peak_bytes": "memory"}
_FEWEST_FOR_A_RATE = 1000


def markdown(measures: Mapping[str, Measure]) -> str:
    rows = [_HEADER, _ALIGNMENT, *(_row(name, measures) for name in measures)]
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)


def _row(name: str, measures: Mapping[str, Measure]) -> tuple[str, ...]:
    case, measure = CASES[name], measures[name]
    compared = [
        _compared(measure, comparison, measures)
        for comparison in case.comparisons
        if comparison.against in (None, *measures)
    ]
    return (
        name,
        case.work + (f" (a page of {measure.page_bytes / 1e3:,.0f} kB)" if measure.page_bytes else ""),
        f"{measure.rows:,}" if measure.rows else "",
        f"{measure.seconds:.{2 if measure.seconds >= 0.1 else 3}f}",
        f"{round(measure.rate, -2):,.0f}" if measure.rows >= _FEWEST_FOR_A_RATE else "",
        f"{measure.peak_bytes / 1e6:,.0f}" if measure.peak_bytes else "",
        "; ".join(ratio for ratio, _ in compared if ratio),
        "; ".join(target for _, target in compared if target),
    )


def _compared(measure: Measure, comparison: Comparison, measures: Mapping[str, Measure]) -> tuple[str, str]:
    """The ratio, and the target with whether it is met."""
    quantity, against = comparison.quantity, comparison.against
    ours, theirs = getattr(measure, quantity), getattr(measures[against], quantity) if against else 1e9
    ratio, unit = ours / theirs, "x" if against else " GB"
    shown = f"{ratio:.3g}x the {_QUANTITIES[quantity]} of {against}" if against else ""
    if comparison.added:
        shown += (
            f" ({ours - theirs:+.1f} s)" if quantity == "seconds" else f" ({(ours - theirs) / 1e6:+.0f} MB)"
        )
    if comparison.at_least is not None:
        target, met = f"≥ {comparison.at_least}", ratio >= comparison.at_least
    elif comparison.at_most is not None:
        target, met = f"≤ {comparison.at_most}", ratio <= comparison.at_most
    else:
        return shown, ""
    return shown, f"{target}{unit}: {'met' if met else '**missed**'}"
