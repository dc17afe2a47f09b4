"""One sheet written in each workbook format, after a first sheet that must not be confused with it."""

import io
import struct
import zipfile
from typing import NamedTuple

import openpyxl
import xlwt


class Shown(NamedTuple):
    value: float
    format: str


class Tall(NamedTuple):
    """A cell that is merged down a column."""

    value: str
    height: int


def _sheets(rows):
    return {"notes": [[Shown(0.5, "0%")] * 4], "données": rows}


def _cells(rows):
    """Row, column, value, number format and height."""
    for top, row in enumerate(rows):
        for left, cell in enumerate(row):
            if cell is not None:
                value = getattr(cell, "value", cell)
                shown = cell.format if isinstance(cell, Shown) else "General"
                yield top, left, value, shown, getattr(cell, "height", 1)


def zipped(parts):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        for name, content in parts.items():
            archive.writestr(name, content)
    return file.getvalue()


def xlsx(rows):
    book, file = openpyxl.Workbook(), io.BytesIO()
    book.remove(book.active)
    for name, content in _sheets(rows).items():
        sheet = book.create_sheet(name)
        for top, left, value, shown, height in _cells(content):
            sheet.cell(top + 1, left + 1, value).number_format = shown
            if height > 1:
                sheet.merge_cells(None, top + 1, left + 1, top + height, left + 1)
    book.save(file)
    return file.getvalue()


def xls(rows):
    book, file = xlwt.Workbook(), io.BytesIO()
    for name, content in _sheets(rows).items():
        sheet = book.add_sheet(name)
        for top, left, value, shown, height in _cells(content):
            sheet.write(top, left, value, xlwt.easyxf(num_format_str=shown))
            if height > 1:
                sheet.merge(top, top + height - 1, left, left)
    book.save(file)
    return file.getvalue()


def open_document(**tables):
    prefix = "urn:oasis:names:tc:opendocument:xmlns"
    spaces = " ".join(f'xmlns:{name}="{prefix}:{name}:1.0"' for name in ("office", "table", "text"))
    body = "".join(f'<table:table table:name="{name}">{rows}</table:table>' for name, rows in tables.items())
    content = (
        f"<office:document-content {spaces}><office:body><office:spreadsheet>{body}"
        "</office:spreadsheet></office:body></office:document-content>"
    )
    kind = "application/vnd.oasis.opendocument.spreadsheet"
    return zipped({"mimetype": kind, "META-INF/manifest.xml": "<manifest/>", "content.xml": content})


def ods(rows):
    def written(cell):
        if cell is None:
            return "<table:covered-table-cell/>"
        ((_, _, value, shown, height),) = _cells([[cell]])
        kind = "string" if isinstance(value, str) else "percentage" if shown.endswith("%") else "float"
        number = "" if kind == "string" else f'office:value="{value}"'
        return (
            f'<table:table-cell office:value-type="{kind}" {number} table:number-rows-spanned="{height}">'
            f"<text:p>{value}</text:p></table:table-cell>"
        )

    def table(content):
        return "".join(f"<table:table-row>{''.join(map(written, row))}</table:table-row>" for row in content)

    return open_document(**{name: table(content) for name, content in _sheets(rows).items()})


def _record(kind, *parts):
    def varying(number):
        return bytes([number]) if number < 128 else bytes([number % 128 + 128]) + varying(number // 128)

    return varying(kind) + varying(sum(map(len, parts))) + b"".join(parts)


def _integers(*numbers):
    return struct.pack(f"<{len(numbers)}I", *numbers)


def _text(text):
    return _integers(len(text)) + text.encode("utf-16-le")


def _binary_sheet(rows, formats):
    data, merges = b"", []
    for top, left, value, shown, height in _cells(rows):
        data += _record(0, _integers(top), bytes(13))
        place = _integers(left, formats.index(shown))
        is_text = isinstance(value, str)
        data += _record(6, place, _text(value)) if is_text else _record(5, place, struct.pack("<d", value))
        merges += [_record(176, _integers(top, top + height - 1, left, left))] * (height > 1)
    extent = _record(148, _integers(0, len(rows) - 1, 0, max(map(len, rows)) - 1))
    merged = _record(177, _integers(len(merges))) + b"".join(merges) + _record(178)
    return _record(129) + extent + _record(145) + data + _record(146) + merged + _record(130)


def _relations(targets):
    kinds = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
    links = (f'<Relationship Id="{at}" Type="{kinds}/{kind}" Target="{to}"/>' for at, kind, to in targets)
    space = "http://schemas.openxmlformats.org/package/2006/relationships"
    return f'<Relationships xmlns="{space}">{"".join(links)}</Relationships>'


def xlsb(rows):
    sheets = _sheets(rows)
    formats = list(dict.fromkeys(["General", "0%", *(cell[3] for cell in _cells(rows))]))
    numbers = [0, 9, *range(164, 162 + len(formats))]
    own = [_record(44, struct.pack("<H", n), _text(f)) for n, f in zip(numbers[2:], formats[2:], strict=True)]
    styles = [_record(47, struct.pack("<2H", 0, number), bytes(12)) for number in numbers]
    groups = ((615, own), (626, styles[:1]), (617, styles))
    listed = [_record(n, _integers(len(group))) + b"".join(group) + _record(n + 1) for n, group in groups]
    names = [_record(156, _integers(0, n + 1), _text(f"r{n}"), _text(name)) for n, name in enumerate(sheets)]
    links = [(f"r{n}", "worksheet", f"worksheets/{n}.bin") for n in range(len(sheets))]
    book = _record(131) + _record(143) + b"".join(names) + _record(144) + _record(132)
    return zipped(
        {
            "_rels/.rels": _relations([("r", "officeDocument", "xl/workbook.bin")]),
            "xl/workbook.bin": book,
            "xl/_rels/workbook.bin.rels": _relations([*links, ("s", "styles", "styles.bin")]),
            "xl/styles.bin": _record(278) + b"".join(listed) + _record(279),
        }
        | {f"xl/worksheets/{n}.bin": _binary_sheet(each, formats) for n, each in enumerate(sheets.values())}
    )
