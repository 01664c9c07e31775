"""A table as CSV and as LaTeX. Names stay text in both."""

import csv
import io
import re
from typing import Any

from priortrack.report.sheets import Sheet, cell_text

_FORMULA = re.compile(r"\s*[=+@-]|[\t\r]")
_NUMBER = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?")
_LATEX = str.maketrans(
    {
        **{chr(code): " " for code in (*range(32), 127)},
        **{sign: f"\\{sign}" for sign in "#$%&_{}"},
        # After a row's end, [ and * would be read as its options. Two hyphens would be a dash.
        **{sign: f"{{{sign}}}" for sign in "[]*"},
        "-": "-{}",
        "\\": r"\textbackslash{}",
        "^": r"\textasciicircum{}",
        "~": r"\textasciitilde{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        "`": r"\textasciigrave{}",
        "'": r"\textquotesingle{}",
        '"': r"\texttt{\char34}",
    }
)


def to_csv(sheet: Sheet) -> str:
    text = io.StringIO()
    # Text is always quoted, for a spreadsheet may split at semicolons too.
    writer = csv.writer(text, lineterminator="\n", quoting=csv.QUOTE_NONNUMERIC)
    writer.writerows(map(_defused, row) for row in [sheet.header, *sheet.rows])
    return text.getvalue()


def to_latex(sheet: Sheet) -> str:
    """A `tabular` to `\\input`. It needs the package booktabs."""

    def line(row: list[Any]) -> str:
        best, texts = sheet.best_of(row), [cell_text(cell).translate(_LATEX) for cell in row]
        cells = (
            rf"\textbf{{{text}}}" if isinstance(cell, float) and cell == best else text
            for cell, text in zip(row, texts, strict=True)
        )
        return " & ".join(cells) + r" \\"

    columns = "".join("l" if sheet.is_text(n) else "r" for n in range(len(sheet.header)))
    lines = [rf"\begin{{tabular}}{{{columns}}}", r"\toprule", line(sheet.header), r"\midrule"]
    return "\n".join([*lines, *map(line, sheet.rows), r"\bottomrule", r"\end{tabular}", ""])


def _defused(cell: Any) -> Any:
    """An apostrophe keeps a spreadsheet from running text as a formula."""
    is_formula = isinstance(cell, str) and _FORMULA.match(cell) and not _NUMBER.fullmatch(cell)
    return f"'{cell}" if is_formula else cell
