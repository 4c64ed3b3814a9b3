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
) -> str:
    """A title over the corners of a table of numbers, whose columns are labels or pairs."""
    shown = _ends(len(columns), 8)
    lines = [["", *(_GAP if k is None else _header(columns[k]) for k in shown)]]
    lines[0] += ["| total"] * totals
    for i in _ends(len(values), 10):
        if i is None:
            lines.append([_GAP] + [""] * (len(lines[0]) - 1))
            continue
        cells = [_GAP if k is None else show_number(values[i, k]) for k in shown]
        lines.append([row_name(i), *cells] + [f"| {values[i].sum():.3f}"] * totals)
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
