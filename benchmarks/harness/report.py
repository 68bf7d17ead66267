"""Results as a Markdown table, and as a chart for the docs."""

from html import escape

from benchmarks.corpus.recorder import Json

HEAD = (
    "| Row | Median | p95 | Against | Median | p95 | Ratio | At most | Notes |\n|---|--:|--:|---|--:|--:|--:|--:|---|"
)

_LEFT, _FULL, _STEP = 290, 300, 46
_STYLE = "text{font:13px sans-serif;fill:#24292f}.ours{fill:#1a7f64}.other{fill:#afb8c1}"


def table_row(row: Json) -> str:
    if "skipped" in row:
        return f"| {row['label']} | | | | | | | | skipped: {row['skipped']} |"
    other, unit = row.get("other"), row["unit"]
    against = [other["name"], *_figures(other, unit), f"{row['ratio']:.2f}x"] if other else [""] * 4
    target = f"{row['at_most']}{'x' if other else f' {unit}'}" if "at_most" in row else ""
    notes = [] if "met" not in row else ["met" if row["met"] else "SHORT"]
    for side in filter(None, (row["ours"], other)):
        if wrong := side["wrong"]:
            notes.append(f"{side['name']} missed {sum(wrong.values())} of {side['runs']} ({', '.join(wrong)})")
    return "| " + " | ".join([row["label"], *_figures(row["ours"], unit), *against, target, "; ".join(notes)]) + " |"


def chart(rows: list[Json]) -> str:
    """A pair of bars for each row, scaled to the slower of the two."""
    height = _STEP * len(rows) + 44
    shapes = []
    for position, row in enumerate(rows):
        top, sides = 36 + _STEP * position, {side: row[side] for side in ("ours", "other")}
        longest = max(side["median"] for side in sides.values())
        shapes.append(f'<text x="{_LEFT - 10}" y="{top + 21}" text-anchor="end">{escape(row["label"])}</text>')
        for y, (style, side) in zip((top, top + 18), sides.items(), strict=True):
            width = max(1, round(_FULL * side["median"] / longest))
            caption = escape(f"{_amount(side['median'], row['unit'])} {side['name']}")
            shapes.append(f'<rect class="{style}" x="{_LEFT}" y="{y}" width="{width}" height="16"/>')
            shapes.append(f'<text x="{_LEFT + width + 6}" y="{y + 13}">{caption}</text>')
    return "\n".join(
        [
            f'<svg xmlns="http://www.w3.org/2000/svg" width="760" height="{height}" viewBox="0 0 760 {height}">',
            f'<style>{_STYLE}</style><rect width="100%" height="100%" fill="#fff"/>',
            f'<text x="{_LEFT}" y="22">Median time; shorter is better. Each pair has its own scale.</text>',
            *shapes,
            "</svg>\n",
        ]
    )


def _figures(side: Json, unit: str) -> list[str]:
    return [_amount(side["median"], unit), _amount(side["p95"], unit) if side["runs"] > 1 else ""]


def _amount(value: float, unit: str) -> str:
    return f"{value / 1000:.2f} s" if unit == "ms" and value >= 1000 else f"{value:.1f} {unit}"
