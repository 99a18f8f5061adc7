package featurefile

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"

	"soundbite/internal/format/table"
	"soundbite/internal/plumbing/lists"
	"soundbite/matrix"
)

// maxValues bounds the memory that a sparse or compressed table can claim.
const maxValues = 1 << 30

// builder reads a table whose columns are features mixed with whatever else describes a clip.
type builder struct {
	source *table.Table
	table  *Table
	// candidates are the positions of the columns that their names do not rule out.
	candidates []int
	// numeric marks the candidates that hold a number in any row. Those are the features.
	numeric []bool
	// values holds every row of the candidates.
	values [][]float32
}

func newBuilder(source *table.Table, notFeatures []string) (*builder, error) {
	t, err := newTable(source)
	if err != nil {
		return nil, err
	}
	b := &builder{source: source, table: t}
	ruledOut := map[string]bool{}
	for _, name := range notFeatures {
		ruledOut[table.Squash(name)] = true
	}
	for i, name := range source.Columns {
		if !ruledOut[table.Squash(name)] && !describesClip(name) && !slices.Contains(t.keys.positions(), i) {
			b.candidates = append(b.candidates, i)
		}
	}
	b.numeric = make([]bool, len(b.candidates))
	return b, nil
}

var (
	// bookkeeping matches squashed names, among them what pandas, R and Weka call a row's number.
	bookkeeping = regexp.MustCompile(`^(|unnamed\d+|indexlevel\d+|level0|instancenumber|frametime|timestamp|uu?id|predicted|prediction|` +
		`(chunk|frame|rows?|fold|labels?|class|classes|classlabel|targets?|emotion|speaker|spk|subject|participant|session|file|clip|utt|utterance|segment|sample|)` +
		`(|id|idx|index|no|nr|num|number|code|encoded|int))$`)
	identifier = regexp.MustCompile(`(?i)[_ .-](id|label|class)$|^\.\.\.\d+$`)
	// placeholder matches what R calls a column of row numbers, and what statisticians call a label.
	placeholder = regexp.MustCompile(`^(X|X\.\d+|[yY])$`)
)

// describesClip reports whether a column's name says that it is a label, a speaker, a time or an
// identifier. As a feature, any of these could give the answer away.
func describesClip(name string) bool {
	return table.IsStandard(name) || bookkeeping.MatchString(table.Squash(name)) || identifier.MatchString(name)
}

// reserve checks that so many more rows fit.
func (b *builder) reserve(rows int64) error {
	const rowOverhead = 32
	if rows > maxValues/int64(len(b.candidates)+rowOverhead)-int64(len(b.values)) {
		return fmt.Errorf("%s holds more than %d GiB of features (store them as npy, which is read a clip at a time)", b.source.Path, 4*maxValues>>30)
	}
	return nil
}

// addText stores NaN for a cell that is not a finite number. That is an error only if its clip is used.
func (b *builder) addText(row table.Row) error {
	values := make([]float32, len(b.candidates))
	for i, column := range b.candidates {
		value, err := b.source.Number(row, column)
		switch {
		case err == nil:
			b.numeric[i] = true
		case table.IsNumber(row.Cell(column)): // in a doubtful spelling
			return err
		default:
			special, _ := strconv.ParseFloat(row.Cell(column), 64)
			value, b.numeric[i] = math.NaN(), b.numeric[i] || math.IsNaN(special) || math.IsInf(special, 0)
		}
		values[i] = float32(value)
	}
	return b.add(row, values)
}

func (b *builder) add(row table.Row, values []float32) error {
	if err := b.reserve(1); err != nil {
		return err
	}
	b.values = append(b.values, values)
	return b.table.add(b.source, row, b.features(values))
}

// features defers the choice of columns until every row has been seen.
func (b *builder) features(values []float32) func() (matrix.Dense, error) {
	numeric := b.numeric
	return func() (matrix.Dense, error) {
		kept := make([]float32, 0, len(values))
		for i, value := range values {
			if numeric[i] {
				kept = append(kept, value)
			}
		}
		return matrix.Vector(kept), nil
	}
}

// numbersRows reports whether a candidate holds whole numbers that count the rows, or that have a
// placeholder's name. In a table that is sorted by label, those would give the label away.
func (b *builder) numbersRows(candidate int) bool {
	const tooManyForChance = 10
	var column []float32
	for _, row := range b.values {
		value := row[candidate]
		if float64(value) != math.Trunc(float64(value)) {
			return false
		}
		column = append(column, value)
	}
	if placeholder.MatchString(b.source.Columns[b.candidates[candidate]]) {
		return true
	}
	distinct := lists.Distinct(column)
	return len(column) >= tooManyForChance && len(distinct) == len(column) &&
		(slices.IsSorted(column) || distinct[len(distinct)-1]-distinct[0] < float32(len(column)))
}

func (b *builder) finish() (*Table, error) {
	isFeature := make([]bool, len(b.source.Columns))
	for i, column := range b.candidates {
		b.numeric[i] = b.numeric[i] && !b.numbersRows(i)
		isFeature[column] = b.numeric[i]
	}
	for i, name := range b.source.Columns {
		if isFeature[i] {
			b.table.Columns = append(b.table.Columns, name)
		} else if name != "" && !slices.Contains(b.table.keys.positions(), i) {
			b.table.Ignored = append(b.table.Ignored, name)
		}
	}
	return b.table, b.table.finish()
}
