"""A result's table as HTML, for the report and for notebooks."""

from html import escape

from epicore.io.result_table import Columns, readable_cells

DIGITS = 4


def html_table(columns: Columns, most_rows: int) -> str:
    rows = len(next(iter(columns.values())))
    cells = [
        [
            _cell("th" if row == 0 else "td", text, values.dtype.kind)
            for row, text in enumerate([name, *readable_cells(values[:most_rows], DIGITS)])
        ]
        for name, values in columns.items()
    ]
    header, *body = (f"<tr>{''.join(row)}</tr>\n" for row in zip(*cells, strict=True))
    part = f"The first {most_rows:,} of " if rows > most_rows else ""
    # These classes keep notebooks from typesetting what stands between two dollar signs.
    return (
        '<div class="epicore-table tex2jax_ignore mathjax_ignore">'
        f"<table><thead>{header}</thead><tbody>{''.join(body)}</tbody></table></div>"
        f"<p>{part}{rows:,} row{'s' * (rows != 1)}, {len(columns)} columns.</p>"
    )


def _cell(tag: str, text: str, kind: str) -> str:
    side = "right" if kind in "iuf" else "left"
    return f'<{tag} style="text-align:{side}">{escape(text)}</{tag}>'
