import datetime
from pathlib import Path

import openpyxl


def save(**sheets):
    workbook = openpyxl.Workbook()
    for name, rows in sheets.items():
        sheet = workbook.create_sheet(name)
        for row in rows:
            sheet.append(row)
    workbook.save("c.xlsx")


def test_cells_read_as_they_were_typed(read):
    ids = [7, "007", 1.5, 1e20, 123456789012345, True, datetime.date(2020, 1, 31), "#N/A", " 8 "]
    save(Data=[["Customers"], [], [None, "id", "name"], [], *([None, value, "NA"] for value in ids)])
    table = read("c.xlsx", columns=["id", "name"])
    assert table["name"].to_pylist() == ["NA"] * 9
    assert "|".join(table["id"].to_pylist()) == (
        "7|007|1.5|100000000000000000000|123456789012345|TRUE|2020-01-31|#N/A| 8 "
    )


def test_several_sheets_need_a_choice(read, refusal):
    save(Old=[["name"], ["Al"]], Current=[["name"], ["Bo"]])
    assert refusal("c.xlsx") == 'c.xlsx has several sheets: "Old", "Current".\nChoose one with --sheet.'
    assert read("c.xlsx", sheet="current").to_pydict() == {"name": ["Bo"]}
    assert refusal("c.xlsx", sheet="Curent").endswith('Did you mean "Current"?')
    assert "is empty" in refusal("c.xlsx", sheet="Sheet")


def test_a_sheet_of_notes_is_passed_over_but_not_one_without_a_header(read, refusal):
    save(Notes=[["Exported on Monday"]], Data=[["name"], ["Al"]])
    assert read("c.xlsx").to_pydict() == {"name": ["Al"]}
    save(Data=[["name"], ["Al"]], More=[["Bo", "bo@web.de"]])
    assert "several sheets" in refusal("c.xlsx")


def test_broken_workbooks_are_refused(refusal):
    save()
    assert refusal("c.xlsx") == "c.xlsx is empty."
    content = Path("c.xlsx").read_bytes()
    assert "cut short" in refusal("c.xlsx", content[:-200])
    assert "is an Excel workbook, not CSV text. Rename it to end in .xlsx" in refusal("c.csv", content)


def test_a_stray_cell_far_from_the_table_is_refused(refusal):
    workbook = openpyxl.Workbook()
    workbook.active["A1"] = workbook.active["XFD1048576"] = "name"
    workbook.save("c.xlsx")
    assert "stray cell" in refusal("c.xlsx")
