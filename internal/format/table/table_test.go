package table_test

import (
	"bytes"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/xuri/excelize/v2"
	"golang.org/x/text/encoding/unicode"
	"pgregory.net/rapid"

	"soundbite/internal/format/table"
	"soundbite/internal/testenv"
)

// cells returns the file and the named columns of each row.
func cells(text string, names ...string) ([][]string, error) {
	source, err := table.Parse("t.csv", []byte(text))
	if err != nil {
		return nil, err
	}
	var rows [][]string
	for row, err := range source.Rows() {
		if err != nil {
			return nil, err
		}
		picked := []string{row.Cell(source.File)}
		for _, name := range names {
			picked = append(picked, row.Cell(source.Column(name)))
		}
		rows = append(rows, picked)
	}
	return rows, nil
}

func TestFormsThatPeopleSave(t *testing.T) {
	const plain = "file,speaker,label\na.wav,01,NA\nb.wav,1,1e3\n"
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(strings.ReplaceAll(plain, ",", "\t"))
	require.NoError(t, err)
	for name, text := range map[string]string{
		"plain":           plain,
		"Excel's UTF-8":   "\ufeff" + strings.ReplaceAll(plain, "\n", "\r\n"),
		"Excel's Unicode": utf16,
		"old Mac":         strings.ReplaceAll(plain, "\n", "\r"),
		"semicolons":      "sep=;\n" + strings.ReplaceAll(plain, ",", ";"),
		"bars":            strings.ReplaceAll(plain, ",", " | "),
		"spaces":          strings.ReplaceAll(plain, ",", "   "),
		"fenced":          "```csv\n" + plain + "```\n",
		"title":           "One file for each clip\nFile:,labels.csv,\n,,\n" + plain,
		"joined":          "file,speaker,label\na.wav,01,NA\n\n# day two\n,,\nfile,speaker,label\nb.wav,1,1e3,,\n",
		"synonyms":        "Subject ID,File_Name,CLASS\n01, a.wav ,NA\n1,\"b.wav\",1e3\u00a0",
		"single quotes":   "name;speaker;label\n'a.wav';'01';'NA'\n'b.wav';'1';'1e3'\n",
		"row names":       ",speaker,label\na.wav,01,NA\nb.wav,1,1e3\n",
		"one-word title":  "Audio\n" + plain,
		"JSON":            `[{"file": "a.wav", "speaker": "01", "label": "NA"}, {"file": "b.wav", "speaker": 1, "label": 1e3, "age": null}]`,
		"JSON Lines":      `{"audio": {"path": "a.wav"}, "speaker": "01", "label": "NA", "a": "# x"}` + "\n" + `{"audio": {"path": "b.wav"}, "speaker": 1, "label": "1e3"}`,
		"JSON by file":    `{"a.wav": {"speaker": "01", "label": "NA"}, "b.wav": {"speaker": 1, "label": "1e3"}}`,
		"JSON by column":  `{"file": {"2": "a.wav", "10": "b.wav"}, "speaker": {"2": "01", "10": 1}, "label": {"2": "NA", "10": "1e3"}}`,
		"JSON in a field": `{"version": 1, "data": [{"wav": "a.wav", "speaker": "01", "label": "NA"}, {"wav": "b.wav", "speaker": 1, "label": "1e3"}]}`,
		"Python's JSON":   `[{"file": "a.wav", "speaker": "01", "label": "NA", "age": NaN}, {"file": "b.wav", "speaker": 1, "label": 1e3}]`,
		"with a total":    plain + "Total,2,\n,,\n",
		"unusual name":    "speaker,name,recording,label\n01,Ann,a.wav,NA\n1,Bo,b.wav,1e3\n",
	} {
		got, err := cells(text, "speaker", "label")
		require.NoError(t, err, name)
		assert.Equal(t, [][]string{{"a.wav", "01", "NA"}, {"b.wav", "1", "1e3"}}, got, name)
	}
}

func TestQuotesInTranscripts(t *testing.T) {
	got, err := cells("file\ttext\na.wav\t\"No,\" he said\nb.wav\t5\" disk\nc.wav\t\"two\n\"\"lines\"\"\"\nd.wav\t'tis'\n", "text")
	require.NoError(t, err)
	assert.Equal(t, [][]string{{"a.wav", `"No," he said`}, {"b.wav", `5" disk`}, {"c.wav", "two\n\"lines\""}, {"d.wav", "'tis'"}}, got)
}

func TestAQuoteNeverSwallowsRows(t *testing.T) {
	want := [][]string{{"a.mp3", `"One`}, {"b.mp3", "Two"}, {"c.mp3", `Three"`}, {"d.mp3", `"Four`}, {"e.mp3", "Five"}}
	for _, separator := range []string{"\t", ","} {
		text := "path" + separator + "sentence\n"
		for _, row := range want {
			text += strings.Join(row, separator) + "\n"
		}
		got, err := cells(text, "text")
		require.NoError(t, err)
		assert.Equal(t, want, got)
	}
}

func TestWorkbook(t *testing.T) {
	book := excelize.NewFile()
	for i, row := range [][]any{{"Our files"}, {}, {"File", "Speaker", "Label", "Start"}, {"a.wav", 7, "two\nlines", 1.2345}, {"b.wav", "08", nil, 90.0 / 86400}} {
		require.NoError(t, book.SetSheetRow("Sheet1", "A"+strconv.Itoa(i+1), &row))
	}
	for cell, format := range map[string]string{"B4": "000", "D4": "0.0", "D5": "h:mm:ss"} {
		style, err := book.NewStyle(&excelize.Style{CustomNumFmt: &format})
		require.NoError(t, err)
		require.NoError(t, book.SetCellStyle("Sheet1", cell, cell, style))
	}
	require.NoError(t, book.MergeCell("Sheet1", "C4", "C5"))
	parse := func() (*table.Table, error) {
		data, err := book.WriteToBuffer()
		require.NoError(t, err)
		return table.Parse("t.xlsx", data.Bytes())
	}
	source, err := parse()
	require.NoError(t, err)
	var rows []table.Row
	for row, err := range source.Rows() {
		require.NoError(t, err)
		rows = append(rows, row)
	}
	assert.Equal(t, []table.Row{{Line: 4, Cells: []string{"a.wav", "007", "two lines", "1.2345"}}, {Line: 5, Cells: []string{"b.wav", "08", "two lines", "0:01:30"}}}, rows)

	second, err := book.NewSheet("More")
	require.NoError(t, err)
	require.NoError(t, book.CopySheet(0, second))
	_, err = parse()
	assert.ErrorContains(t, err, "Sheet1 and More both hold a table")
}

func TestLoose(t *testing.T) {
	groups := [][]string{{"3", "03", "3.0", "3,0", "3.0e+00"}, {"30"}, {"0", "-0.0"}, {"1.01"}, {"1.1"}, {"p_07", "P 7"}, {"test:3", "test:03.0"},
		{"anger", "Anger.", `"anger"`}, {"é", "e\u0301"}, {"e"}, {"0e12"}, {"0e34"}, {"12345678901234567890"}, {"12345678901234567891"}}
	seen := map[string]bool{}
	for _, group := range groups {
		assert.False(t, seen[table.Loose(group[0])], group[0])
		seen[table.Loose(group[0])] = true
		for _, text := range group {
			assert.Equal(t, table.Loose(group[0]), table.Loose(text), text)
		}
	}
}

func TestFaultsAreRefusedByLine(t *testing.T) {
	for text, want := range map[string]string{
		"x,y\n1,2\n":                           "t.csv: no header row",
		"file,label,Label\n":                   "t.csv:1: two columns",
		"file,text\na.wav,sch\xf6n\n":          "t.csv:2: this is not UTF-8",
		"file,text\n\na.wav,yes, please\n":     "t.csv:3: the row has 3 cells",
		"file,text\na.wav,\"open\nb,\"x\" y\n": "t.csv:2: a double quote is never closed",
		"file a b\nx.wav 1 2\ny.wav 2\n":       "t.csv:3: the row has 2 cells",
	} {
		_, err := cells(text)
		assert.ErrorContains(t, err, want, text)
	}
}

// firstSeconds reads the first of a column's cells.
func firstSeconds(t *testing.T, column string) (float64, error) {
	source, err := table.Parse("t.csv", []byte("file;start\na.wav;"+strings.ReplaceAll(column, "|", "\nb.wav;")))
	require.NoError(t, err)
	for row := range source.ValidRows() {
		return source.Seconds(row, 1)
	}
	return 0, nil
}

func TestTimesAndNumbers(t *testing.T) {
	for column, want := range map[string]float64{
		"": 0, "NaT": 0, "0 days": 0, "1,5": 1.5, "1.234": 1.234, "1,234|0,5": 1.234, "1,234.5": 1234.5, "1.234,5": 1234.5, "1 234,5": 1234.5,
		"1e-2": 0.01, "01:02.5": 62.5, "1:00:02,5": 3602.5, "1 days 00:00:01.500000": 86401.5,
	} {
		got, err := firstSeconds(t, column)
		require.NoError(t, err, column)
		assert.Equal(t, want, got, column)
	}
	for column, want := range map[string]string{
		"1,234": "decimal or thousands", "1.234|0,5": "decimal or thousands", "-1": "negative",
		"NaN": "not a number", "inf": "not a number", "1_0": "not a number", "0x1p4": "not a number", "2 s": "not a number", "1:75": "not a number",
	} {
		_, err := firstSeconds(t, column)
		assert.ErrorContains(t, err, want, column)
	}
}

func TestWrittenTablesReadBack(t *testing.T) {
	text := rapid.Map(rapid.StringOf(rapid.RuneFrom([]rune("a白,;|\t \"'\n#="))), strings.TrimSpace)
	rapid.Check(t, func(t *rapid.T) {
		want := [][]string{{"x" + text.Draw(t, "file"), text.Draw(t, "label")}, {"y.wav", text.Draw(t, "other")}}
		var written bytes.Buffer
		require.NoError(t, table.Write(&written, []string{"file", "label"}, want))
		got, err := cells(written.String(), "label")
		require.NoError(t, err)
		require.Equal(t, want, got)
	})
}

func TestSpreadsheetSafe(t *testing.T) {
	for text, want := range map[string]string{"=1+1": "'=1+1", " @a": "' @a", "-a": "'-a", "-1.5": "-1.5", "a=b": "a=b", "": ""} {
		assert.Equal(t, want, table.SpreadsheetSafe(text))
	}
}

const untidy = "Title\r\n\r\nname;start;text\n'a.wav';1,5;\"x\n\"\"y\"\"\"\n# note\nb.wav;0 days 00:01:02;z\n"

func readEverything(t *testing.T, data []byte) {
	source, err := table.Parse("t.csv", data)
	if err != nil {
		return
	}
	for row, err := range source.Rows() {
		if err != nil {
			return
		}
		require.Len(t, row.Cells, len(source.Columns))
		for column := range row.Cells {
			seconds, _ := source.Seconds(row, column)
			require.GreaterOrEqual(t, seconds, 0.0)
		}
	}
}

func TestDamagedTables(t *testing.T) {
	testenv.Mutate(t, []byte(untidy), 5000, func(data []byte) { readEverything(t, data) })
}

func FuzzParse(f *testing.F) {
	f.Add([]byte(untidy))
	f.Fuzz(readEverything)
}
