"""One description of a report, laid out for a terminal or for a notebook."""

import textwrap
from collections.abc import Sequence
from html import escape
from typing import TypeAlias

from sumtoone.contracts.display import text_table

# A paragraph, or a table whose first line is its header.
Part: TypeAlias = str | Sequence[Sequence[str]]

# The classes keep MathJax from reading a label with dollar signs as a formula.
_OPEN = '<div class="tex2jax_ignore mathjax_ignore">'


class Printable:
    """Gives both layouts to a class that can list its title, tables and paragraphs."""

    def _parts(self) -> tuple[str, list[Part]]:
        raise NotImplementedError

    def __repr__(self) -> str:
        title, parts = self._parts()
        blocks = [_wrap(part) if isinstance(part, str) else text_table(part) for part in parts]
        return f"{title}\n" + "\n\n".join(blocks)

    def _repr_html_(self) -> str:
        title, parts = self._parts()
        blocks = [f"<p>{escape(p)}</p>" if isinstance(p, str) else _html_table(p) for p in parts]
        return "\n".join([_OPEN, f"<p><strong>{escape(title)}</strong></p>", *blocks, "</div>"])


def _wrap(paragraph: str) -> str:
    indent = "  " if paragraph.startswith("Warning") else ""
    return textwrap.fill(
        paragraph, 88, subsequent_indent=indent, break_long_words=False, break_on_hyphens=False
    )


def _html_table(lines: Sequence[Sequence[str]]) -> str:
    def row(cells: Sequence[str], tag: str) -> str:
        sides = ["left"] + ["right"] * (len(cells) - 1)
        return "<tr>{}</tr>".format(
            "".join(
                f'<{tag} style="text-align: {side}">{escape(cell)}</{tag}>'
                for cell, side in zip(cells, sides, strict=True)
            )
        )

    body = "\n".join(row(line, "td") for line in lines[1:])
    return f"<table>\n<thead>{row(lines[0], 'th')}</thead>\n<tbody>\n{body}\n</tbody>\n</table>"
