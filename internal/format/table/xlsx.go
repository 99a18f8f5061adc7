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
	for _, name := range book.GetSheetList() {
		s, err := readSheet(book, name)
		if err != nil {
			return nil, fmt.Errorf("%s: sheet %s: %w (save it again as XLSX or CSV)", path, name, err)
		}
		t := &Table{Path: path, Key: -1, withoutSeconds: s.withoutSeconds}
		err = t.readLayout(tabbed(s.rows), keys)
		if s.uncomputed != "" {
			uncomputed := fmt.Errorf("%s: the formula in %s!%s has no stored result "+
				"(open the workbook in a spreadsheet program, and save it again)", path, name, s.uncomputed)
			if err == nil {
				return nil, uncomputed
			}
			err = uncomputed
		}
		switch {
		case err != nil:
			problem = cmp.Or(problem, err)
		case found != nil:
			return nil, fmt.Errorf("%s: the sheets %s and %s both hold a table "+
				"(save each as a file of its own)", path, foundIn, name)
		default:
			found, foundIn = t, name
		}
	}
	if found == nil {
		return nil, cmp.Or(problem, fmt.Errorf("%s has no sheets", path))
	}
	return found, nil
}

// tabbed writes each row as one line, so that other formats are read as text is.
func tabbed(rows [][]string) string {
	for _, row := range rows {
		for i, cell := range row {
			row[i] = wording.OneLine(cell)
			if strings.HasPrefix(cell, "# ") {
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
