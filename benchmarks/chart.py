"""Draws the CPU table."""

from collections.abc import Mapping
from pathlib import Path

from matplotlib.figure import Figure

STYLES = {
    "floor": ("Floor", "#b8bcc2"),
    "ours": ("Ours", "#1667c4"),
    "stock": ("Stock class", "#e08a1e"),
    "vendor": ("Vendor", "#8a5a9c"),
}


def draw(rows: Mapping[str, Mapping[str, float]], path: Path) -> None:
    """Draw CPU seconds, given by workload and contender. Each workload has its own scale."""
    heights = [len(row) for row in rows.values()]
    figure = Figure(figsize=(7.5, 0.3 * sum(heights)), layout="constrained")
    panels = figure.subplots(len(rows), height_ratios=heights)
    for axes, (title, row) in zip(panels, rows.items(), strict=True):
        labels, colours = zip(*(STYLES[contender] for contender in row), strict=True)
        bars = axes.barh(labels, [1000 * seconds for seconds in row.values()], color=colours)
        axes.bar_label(bars, fmt="{:,.1f} ms", padding=3, fontsize=8)
        axes.set_title(title.replace("`", ""), loc="left", fontsize=9, fontweight="bold")
        axes.set(xticks=[], xlim=(0, 1150 * max(row.values())))
        axes.tick_params(length=0, labelsize=8)
        axes.invert_yaxis()
        axes.spines[:].set_visible(False)
    figure.suptitle("Client CPU for one call (less is better)", fontsize=11)
    figure.savefig(path, dpi=110)
