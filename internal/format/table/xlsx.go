package table

import (
	"cmp"
	"encoding/csv"
	"fmt"
	"io"
	"strings"

	"github.com/xuri/excelize/v2"

	"soundbite/internal/plumbing/wording"
)

// maxWorkbook bounds what a compressed workbook can claim.
const maxWorkbook = 1 << 30

// parseWorkbook reads the one sheet that holds a table.
func parseWorkbook(path string, file io.Reader, keys []string) (*Table, error) {
	book, err := excelize.OpenReader(file, excelize.Options{UnzipSizeLimit: maxWorkbook})
	if err != nil {
		return nil, fmt.Errorf("%s: %w (save it again as XLSX or CSV)", path, err)
	}
	defer book.Close()
	var found *Table
	var foundIn string
	var problem error
	for _, sheet := range book.GetSheetList() {
		rows, err := sheetRows(book, sheet)
		if err != nil {
			return nil, fmt.Errorf("%s: sheet %s: %w (save it again as XLSX or CSV)", path, sheet, err)
		}
		t := &Table{Path: path, Key: -1}
		if err := t.findHeader(tabbed(rows), keys); err != nil {
			problem = cmp.Or(problem, err)
		} else if found != nil {
			return nil, fmt.Errorf("%s: the sheets %s and %s both hold a table (save each as a file of its own)", path, foundIn, sheet)
		} else {
			found, foundIn = t, sheet
		}
	}
	if found == nil {
		return nil, cmp.Or(problem, fmt.Errorf("%s has no sheets", path))
	}
	return found, nil
}

// sheetRows gives cells as the sheet shows them, such as 007 and 0:01:30, except that numbers keep
// the digits that it rounds away. A merged cell counts in each of its rows.
func sheetRows(book *excelize.File, sheet string) ([][]string, error) {
	rows, err := book.GetRows(sheet)
	if err != nil {
		return nil, err
	}
	stored, err := book.GetRows(sheet, excelize.Options{RawCellValue: true})
	if err != nil {
		return nil, err
	}
	width := 0
	for i, row := range rows[:min(len(rows), len(stored))] {
		width = max(width, len(row))
		for j, cell := range row[:min(len(row), len(stored[i]))] {
			if exact := stored[i][j]; cell != exact && IsNumber(cell) && Loose(cell) != Loose(exact) {
				row[j] = exact
			}
		}
	}
	for i, row := range rows {
		rows[i] = append(row, make([]string, max(0, width-len(row)))...)
	}
	merged, err := book.GetMergeCells(sheet, true)
	for _, area := range merged {
		column, top, _ := excelize.CellNameToCoordinates(area.GetStartAxis()) // The library made these names.
		_, bottom, _ := excelize.CellNameToCoordinates(area.GetEndAxis())
		for row := top; row > 0 && row < min(bottom, len(rows)) && column <= width; row++ {
			rows[row][column-1] = rows[top-1][column-1]
		}
	}
	return rows, err
}

// tabbed writes each row as one line, so that other formats are read as text is.
func tabbed(rows [][]string) string {
	for _, row := range rows {
		for i, cell := range row {
			if row[i] = wording.OneLine(cell); strings.HasPrefix(cell, "# ") {
				row[i] = " " + row[i] // It is no comment.
			}
		}
	}
	var text strings.Builder
	out := csv.NewWriter(&text)
	out.Comma = '\t'
	_ = out.WriteAll(rows) // A Builder does not fail.
	return text.String()
}
