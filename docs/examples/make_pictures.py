"""Run the examples of the pages that draw, and save each picture as images/<page>_<name>.png."""

import doctest
import io
import re
from pathlib import Path

import matplotlib
from matplotlib.axes import Axes
from PIL import Image

DOCS = Path(__file__).resolve().parents[1]


def draw(stem):
    page = re.sub("```.*", "", (DOCS / f"{stem}.md").read_text("utf-8"))
    names = {}
    for example in doctest.DocTestParser().get_examples(page):
        exec(example.source, names)
    for name, ax in names.items():
        if isinstance(ax, Axes):
            picture = io.BytesIO()
            ax.figure.savefig(picture, dpi=90)
            # A palette keeps the file small.
            small = Image.open(picture).convert("RGB").quantize(128, Image.Quantize.MAXCOVERAGE)
            small.save(DOCS / "images" / f"{stem}_{name}.png", optimize=True)


if __name__ == "__main__":
    matplotlib.use("Agg")
    draw("plots")
    draw("calibrating")
