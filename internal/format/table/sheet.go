package table

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/xuri/excelize/v2"
)

// A sheet has its cells as they are shown, such as 007, except where that hides a part of the stored value.
type sheet struct {
	book *excelize.File
	name string
	rows [][]string
	// uncomputed names the first cell whose formula has no stored result.
	uncomputed string
	// withoutSeconds marks the lines and columns of times such as 1:30, which the sheet holds as an hour
	// and a half, whatever was meant.
	withoutSeconds map[[2]int]bool
}

func readSheet(book *excelize.File, name string) (*sheet, error) {
	rows, err := book.GetRows(name)
	if err != nil {
		return nil, err
	}
	stored, err := book.GetRows(name, excelize.Options{RawCellValue: true})
	if err != nil {
		return nil, err
	}
	s := &sheet{book: book, name: name, rows: rows, withoutSeconds: map[[2]int]bool{}}
	width := 0
	for i, row := range rows[:min(len(rows), len(stored))] {
		width = max(width, len(row))
		for j := range min(len(row), len(stored[i])) {
			s.settle(i, j, stored[i][j])
		}
	}
	for i, row := range rows {
		rows[i] = append(row, make([]string, max(0, width-len(row)))...)
	}
	return s, s.fillMerged(width)
}

// fillMerged counts a merged cell in each of its rows.
func (s *sheet) fillMerged(width int) error {
	merged, err := s.book.GetMergeCells(s.name, true)
	for _, area := range merged {
		column, top, _ := excelize.CellNameToCoordinates(area.GetStartAxis()) // The library made these names.
		_, bottom, _ := excelize.CellNameToCoordinates(area.GetEndAxis())
		for row := top; row > 0 && row < min(bottom, len(s.rows)) && column <= width; row++ {
			s.rows[row][column-1] = s.rows[top-1][column-1]
		}
	}
	return err
}

// settle chooses between what a cell shows and what it stores.
func (s *sheet) settle(row, column int, stored string) {
	shown := s.rows[row][column]
	cell, _ := excelize.CoordinatesToCellName(column+1, row+1) // The library has read a cell there.
	if s.uncomputed == "" && (stored == "" || stored == "0") && s.lacksResult(cell, stored) {
		s.uncomputed = cell
	}
	value, err := strconv.ParseFloat(stored, 64)
	if shown == stored || err != nil {
		return
	}
	switch format := s.format(cell); {
	case strings.ContainsAny(format, "dy"): // a date
	case strings.ContainsAny(format, "hs") && value >= 0:
		s.rows[row][column] = clockText(value)
		if !strings.Contains(format, "s") && strings.HasSuffix(clockText(value), ":00") {
			s.rows[row][column], s.withoutSeconds[[2]int{row + 1, column}] = shown, true
		}
	case IsNumber(shown) && Loose(shown) == Loose(stored):
	case IsNumber(shown), value != math.Trunc(value), strings.Contains(shown, "%"):
		s.rows[row][column] = stored
	}
}

// lacksResult knows the formulas that libraries write without computing them. Some store nothing, and
// others 0 or an empty text, which only computing tells from a true result.
func (s *sheet) lacksResult(cell, stored string) bool {
	if formula, _ := s.book.GetCellFormula(s.name, cell); formula == "" {
		return false
	}
	kind, _ := s.book.GetCellType(s.name, cell)
	if stored == "" && kind != excelize.CellTypeFormula {
		return true
	}
	if settings, _ := s.book.GetCalcProps(); stored == "0" && (settings.FullCalcOnLoad == nil || !*settings.FullCalcOnLoad) {
		return false
	}
	computed, err := s.book.CalcCellValue(s.name, cell, excelize.Options{RawCellValue: true})
	return err == nil && computed != stored && (stored == "" || computed != "" && computed != "FALSE")
}

// literals matches the parts of a number format that stand for no part of the value. [h] and [ss] do.
var literals = regexp.MustCompile(`(?i)"[^"]*"|[\\_*].|\[[^hms\]][^]]*\]|\[magenta\]|general`)

// format returns a cell's number format, as far as is needed to know a time or a date.
func (s *sheet) format(cell string) string {
	id, _ := s.book.GetCellStyle(s.name, cell)
	style, err := s.book.GetStyle(id)
	switch {
	case err != nil:
		return ""
	case style.CustomNumFmt != nil:
		return strings.ToLower(literals.ReplaceAllString(*style.CustomNumFmt, ""))
	case slices.Contains([]int{18, 20}, style.NumFmt):
		return "h:mm"
	case slices.Contains([]int{19, 21, 45, 46, 47}, style.NumFmt):
		return "h:mm:ss"
	case 14 <= style.NumFmt && style.NumFmt <= 22:
		return "d/m/y"
	}
	return ""
}

// clockText spells a number of days as h:mm:ss, with any fraction of a second.
func clockText(days float64) string {
	const perSecond = 1_000_000
	microseconds := int64(math.Round(days * 24 * 60 * 60 * perSecond))
	seconds := microseconds / perSecond
	fraction := strings.TrimRight(fmt.Sprintf(".%06d", microseconds%perSecond), ".0")
	return fmt.Sprintf("%d:%02d:%02d%s", seconds/3600, seconds/60%60, seconds%60, fraction)
}
