package table

import (
	"bytes"
	"fmt"
	"io"
	"iter"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const (
	maxBytes = 8 << 30
	// separators are tried in this order.
	separators = "\t;,| "
)

// Table is a parsed header and the text of the rows below it. It is not safe for concurrent use.
type Table struct {
	Path string
	// Columns holds the header's cells, which are all empty if the table has no header.
	Columns []string
	// File is the position of the column that names the audio. If a table lacks one, it is -1, and
	// Key is the position of one of the keys that [Read] was given.
	File, Key int
	// LastOptional lets a row that is separated by spaces lack its last cell.
	LastOptional bool
	// Tool is [Raven] or [BORIS] if the table is one's export, which is then given as a plain table of segments.
	Tool string
	// Recording is the name that every row was given, from the table's own, if it named no files.
	Recording string
	// Notes are sentences for the user on what was assumed or left out.
	Notes []string

	body           scanner
	rewritten      []Row           // in place of body
	withoutSeconds map[[2]int]bool // as in a sheet
	inRecords      bool            // whether Row.Line counts records
	decimalMark    rune            // 0 until a value needs it
}

// Row has one cell for each column, without surrounding space.
type Row struct {
	Line  int
	Cells []string
}

// Cell returns the text in a column, or "" for the -1 of a column that was not found.
func (r Row) Cell(column int) string {
	if column < 0 {
		return ""
	}
	return r.Cells[column]
}

// HasExtension reports whether a name ends as a table's does.
func HasExtension(name string) bool {
	return slices.Contains(strings.Fields(".csv .tsv .txt .xlsx .xlsm .json .jsonl .ndjson"), strings.ToLower(filepath.Ext(name)))
}

// Read opens XLSX, JSON, JSON Lines, or text separated by commas, semicolons,
// tabs, bars or spaces. A table whose first cell is an audio file's name has no header. Keys are
// columns that may stand in for that of the files.
func Read(path string, keys ...string) (*Table, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	return parse(path, file, info.Size(), keys)
}

// Parse is Read for a file that is already in memory.
func Parse(path string, data []byte) (*Table, error) {
	return parse(path, bytes.NewReader(data), int64(len(data)), nil)
}

// ParsePairs reads a table of two columns that has no header, and whose file names may lack the
// extension by which [Parse] would know them.
func ParsePairs(path string, data []byte) (*Table, error) {
	text, err := decode(path, bytes.NewReader(data), int64(len(data)))
	if err != nil {
		return nil, err
	}
	for _, separator := range []byte(separators) {
		if body := (scanner{text, 1, separator}); len(body.peek()) == 2 {
			return &Table{Path: path, Columns: make([]string, 2), body: body}, nil
		}
	}
	return nil, fmt.Errorf("%s: the first row does not have two cells", path)
}

// Describe returns a table without rows, whose methods read the cells of a file in another format.
func Describe(path string, columns []string) (*Table, error) {
	t := &Table{Path: path, Columns: columns, File: Find(columns, "file")}
	if t.File < 0 {
		t.File = slices.Index(columns, "__index_level_0__") // pandas' row names
	}
	if t.File < 0 {
		return nil, fmt.Errorf("%s: no column names the audio files (call that column file)", path)
	}
	return t, nil
}

var jsonStart = regexp.MustCompile(`^\s*(\[\s*)?\{\s*"`)

func parse(path string, file io.Reader, size int64, keys []string) (*Table, error) {
	extension := strings.ToLower(filepath.Ext(path))
	switch extension {
	case ".xlsx", ".xlsm":
		return parseWorkbook(path, file, keys)
	case ".xls", ".ods", ".numbers":
		return nil, fmt.Errorf("%s is in a format that cannot be read (save it as XLSX or CSV)", path)
	}
	text, err := decode(path, file, size)
	if err != nil {
		return nil, err
	}
	if jsonStart.MatchString(text[:min(len(text), 1000)]) || strings.Contains(extension, "json") {
		return parseJSON(path, text, keys)
	}
	t := &Table{Path: path, Key: -1}
	return t, t.readLayout(text, keys)
}

// readLayout finds the header, or knows the table as one of the kinds that are rewritten.
func (t *Table) readLayout(text string, keys []string) error {
	if t.findExport(text) {
		if t.Tool == Raven {
			return t.readRaven()
		}
		return t.readBORIS(text)
	}
	if err := t.findHeader(text, keys); err != nil {
		return err
	}
	if filled(t.Columns) == 0 {
		t.readEventList()
	}
	return nil
}

// ReadText returns a file's text, which is UTF-8 or has a byte-order mark, with plain line ends.
func ReadText(path string) (string, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return "", err
	}
	return decode(path, bytes.NewReader(data), int64(len(data)))
}

func decode(path string, file io.Reader, size int64) (string, error) {
	if size > maxBytes {
		return "", fmt.Errorf("%s is larger than the %d GiB that a table may be "+
			"(store features as npy)", path, maxBytes>>30)
	}
	var decoded strings.Builder
	decoded.Grow(int(size))
	if _, err := io.Copy(&decoded, transform.NewReader(file, unicode.BOMOverride(transform.Nop))); err != nil {
		return "", fmt.Errorf("%s: %w", path, err)
	}
	text := strings.ReplaceAll(strings.ReplaceAll(decoded.String(), "\r\n", "\n"), "\r", "\n")
	number := 0
	for line := range strings.Lines(text) {
		number++
		if !utf8.ValidString(line) || strings.Contains(line, "\x00") {
			return "", fmt.Errorf("%s:%d: this is not UTF-8 text (save it as UTF-8)", path, number)
		}
	}
	return strings.TrimSuffix(text, "\x1a"), nil
}

// Column returns the position of a column as [Find] does.
func (t *Table) Column(name string) int { return Find(t.Columns, name) }

// Origin returns a row's place, as in "manifest.csv:14".
func (t *Table) Origin(row Row) string {
	if t.inRecords {
		return fmt.Sprintf("%s, record %d", t.Path, row.Line)
	}
	return fmt.Sprintf("%s:%d", t.Path, row.Line)
}

// Rows yields each row but empty ones, comments, Markdown's fences, repeats of the header and
// a total at the end. An error ends it.
func (t *Table) Rows() iter.Seq2[Row, error] {
	return func(yield func(Row, error) bool) {
		for _, row := range t.rewritten {
			if !yield(row, nil) {
				return
			}
		}
		for rest := t.body; rest.text != ""; {
			if strings.HasPrefix(rest.text, "# ") || strings.HasPrefix(rest.text, "```") {
				rest.skipLine()
				continue
			}
			row := Row{Line: rest.line}
			cells, err := rest.next(make([]string, 0, len(t.Columns)))
			if err == nil && (filled(cells) == 0 || slices.Equal(cells, t.Columns)) {
				continue
			}
			if err == nil && t.isTotal(cells, rest) {
				return
			}
			if err == nil {
				row.Cells, err = t.fit(cells)
			}
			if err != nil {
				yield(row, fmt.Errorf("%s: %w", t.Origin(row), err))
				return
			}
			if !yield(row, nil) {
				return
			}
		}
	}
}

// ValidRows yields the rows before the first faulty one. It is for a look ahead, after which [Table.Rows] reports the fault.
func (t *Table) ValidRows() iter.Seq[Row] {
	return func(yield func(Row) bool) {
		for row, err := range t.Rows() {
			if err != nil || !yield(row) {
				return
			}
		}
	}
}

var totals = strings.Fields("total totals grandtotal sum")

// isTotal knows the last row of a spreadsheet, which adds up the others. A recording of that word would
// have an extension, a small first letter, or some text beside it.
func (t *Table) isTotal(cells []string, rest scanner) bool {
	if !slices.Contains(totals, strings.ToLower(strings.TrimSuffix(cells[0], ":"))) {
		return false
	}
	isText := func(cell string) bool { return cell != "" && !IsNumber(cell) }
	onlyNumbers := filled(cells) > 1 && !slices.ContainsFunc(cells[1:], isText)
	return onlyNumbers && cells[0] != strings.ToLower(cells[0]) && strings.Trim(rest.text, separators+"\n") == ""
}

// fit gives a row the header's width. Spreadsheets add and drop empty cells at the end, but between
// spaces it is seldom plain which cell is missing.
func (t *Table) fit(cells []string) ([]string, error) {
	width := len(t.Columns)
	gapIsPlain := t.body.separator != ' ' || len(cells) == 1 && t.File == 0 || t.LastOptional && len(cells) == width-1
	if len(cells) > width && filled(cells[width:]) > 0 || len(cells) < width && !gapIsPlain {
		return nil, fmt.Errorf("the row has %d cells, but the table has %d columns "+
			"(put double quotes around a cell that holds %q or is empty)", len(cells), width, t.body.separator)
	}
	cells = append(cells, make([]string, max(0, width-len(cells)))...)[:width]
	// openSMILE and the challenges use single quotes. Elsewhere those are part of the text.
	if key := cells[max(t.File, t.Key)]; unwrap(key) != key {
		for i, cell := range cells {
			cells[i] = unwrap(cell)
		}
	}
	return cells, nil
}

func unwrap(cell string) string {
	if last := len(cell) - 1; last > 0 && cell[0] == '\'' && cell[last] == '\'' {
		return cell[1:last]
	}
	return cell
}

func filled(cells []string) int {
	count := 0
	for _, cell := range cells {
		if cell != "" {
			count++
		}
	}
	return count
}
