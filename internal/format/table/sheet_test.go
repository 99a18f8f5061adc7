package table_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/xuri/excelize/v2"

	"soundbite/internal/format/table"
)

const day = 24 * 60 * 60.0

// oneCell returns the table and the row of a workbook whose cell B2, under start, fill has set.
func oneCell(t *testing.T, fill func(book *excelize.File)) (*table.Table, table.Row, error) {
	book := excelize.NewFile()
	require.NoError(t, book.SetSheetRow("Sheet1", "A1", &[]any{"file", "start"}))
	require.NoError(t, book.SetCellValue("Sheet1", "A2", "a.wav"))
	fill(book)
	data, err := book.WriteToBuffer()
	require.NoError(t, err)
	source, err := table.Parse("t.xlsx", data.Bytes())
	if err != nil {
		return nil, table.Row{}, err
	}
	for row, err := range source.Rows() {
		return source, row, err
	}
	panic("the table has no row")
}

func formatted(t *testing.T, value float64, format any) (*table.Table, table.Row) {
	source, row, err := oneCell(t, func(book *excelize.File) {
		var style excelize.Style
		if text, custom := format.(string); custom {
			style.CustomNumFmt = &text
		} else {
			style.NumFmt = format.(int)
		}
		id, err := book.NewStyle(&style)
		require.NoError(t, err)
		require.NoError(t, book.SetCellValue("Sheet1", "B2", value))
		require.NoError(t, book.SetCellStyle("Sheet1", "B2", "B2", id))
	})
	require.NoError(t, err)
	return source, row
}

func TestAFormatHidesNoPartOfAValue(t *testing.T) {
	for _, format := range []any{"mm:ss.0", 47, 45, "h:mm", "[ss]", "[h]:mm:ss", "[$-F400]h:mm:ss\\ AM/PM", "[Red]mm:ss"} {
		source, row := formatted(t, 3662.345/day, format)
		seconds, err := source.Seconds(row, 1)
		require.NoError(t, err, format)
		assert.InDelta(t, 3662.345, seconds, 1e-6, format)
	}
	for format, want := range map[any]string{`0 "s"`: "0.25", "0%": "0.25", "0": "0.25", "# ?/?": "0.25"} {
		_, row := formatted(t, 0.25, format)
		assert.Equal(t, want, row.Cells[1], format)
	}
	for format, want := range map[any]string{`"S"00000`: "S45000", "yyyy-mm-dd": "2023-03-15"} {
		_, row := formatted(t, 45000, format)
		assert.Equal(t, want, row.Cells[1], format)
	}

	source, row := formatted(t, 90*60/day, 20) // what Excel makes of 1:30
	_, err := source.Seconds(row, 1)
	assert.ErrorContains(t, err, "is stored as hours and minutes")
}

func TestAFormulaNeedsAStoredResult(t *testing.T) {
	_, _, err := oneCell(t, func(book *excelize.File) { require.NoError(t, book.SetCellFormula("Sheet1", "B2", "1+1")) })
	require.ErrorContains(t, err, "the formula in Sheet1!B2 has no stored result")

	_, row, err := oneCell(t, func(book *excelize.File) { require.NoError(t, book.SetCellFormula("Sheet1", "B2", `IF(1=1,"","x")`)) })
	require.NoError(t, err, "its result is an empty text")
	assert.Empty(t, row.Cells[1])
}
