"""Pictures for the lessons. Each reads in light and dark themes and has a text alternative."""

from batchlab.pictures.base import Picture, beside, note, prose, show, stack
from batchlab.pictures.charts import bars, table
from batchlab.pictures.plots import plot
from batchlab.pictures.tokens import Tile, grid, lanes, legend, strip, token_texts

__all__ = [
    "Picture",
    "Tile",
    "bars",
    "beside",
    "grid",
    "lanes",
    "legend",
    "note",
    "plot",
    "prose",
    "show",
    "stack",
    "strip",
    "table",
    "token_texts",
]
