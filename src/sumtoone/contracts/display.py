"""Plain-text tables for reprs and reports."""

from collections.abc import Callable, Sequence
from enum import Enum

from sumtoone.numerics.arrays import Floats

_GAP = "..."


def label_name(label: object) -> str:
    """A label as people read it in a table or a plot: an Enum by its name."""
    name = str(label.name if isinstance(label, Enum) else label)
    return name if name.isprintable() and name.strip() else repr(name)


def counted(count: int, noun: str) -> str:
    """As in '1 row' and '3 classes'."""
    return f"{count:,} {noun}" + ("" if count == 1 else "es" if noun.endswith("s") else "s")


def show_number(value: float) -> str:
    """Four decimals, or an exponent where those would hide the value."""
    return f"{value:.4f}" if value == 0 or 1e-4 <= abs(value) < 1e6 else f"{value:.1e}"


def text_table(lines: Sequence[Sequence[str]], left: int = 1) -> str:
    """Cells in aligned columns: the first `left` to the left, the others to the right."""
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    return "\n".join(
        "  ".join(
            cell.ljust(width) if place < left else cell.rjust(width)
            for place, (cell, width) in enumerate(zip(line, widths, strict=True))
        ).rstrip()
        for line in lines
    )


def preview(
    title: str,
    values: Floats,
    columns: Sequence[object],
    *,
    row_name: Callable[[int], str] = str,
    totals: bool = False,
    top: Callable[[int], int] | None = None,
) -> str:
    """A title over the corners of a table of numbers, whose columns are labels or pairs.

    If columns are left out, `top` gives the one to show at the end of each row.
    """
    shown = _ends(len(columns), 8)
    if sum(len(_header(columns[k])) + 2 for k in shown if k is not None) > 100:
        shown = _ends(len(columns), 4)
    top = top if None in shown else None
    lines = [["", *(_GAP if k is None else _header(columns[k]) for k in shown)]]
    lines[0] += ["| total"] * totals + ["top", "its value"] * bool(top)
    for i in _ends(len(values), 10):
        if i is None:
            lines.append([_GAP] + [""] * (len(lines[0]) - 1))
            continue
        cells = [_GAP if k is None else show_number(values[i, k]) for k in shown]
        cells += [f"| {values[i].sum():.3f}"] * totals
        if top:
            cells += [_header(columns[top(i)]), show_number(values[i, top(i)])]
        lines.append([row_name(i), *cells])
    return f"{title}\n{text_table(lines)}"


def _ends(count: int, most: int) -> list[int | None]:
    if count <= most:
        return list(range(count))
    return [*range(most // 2), None, *range(count - most // 2 + 1, count)]


def _header(column: object) -> str:
    if isinstance(column, tuple):
        return " vs ".join(map(_header, column))
    name = label_name(column)
    return name if len(name) <= 20 else f"{name[:10]}~{name[-9:]}"
