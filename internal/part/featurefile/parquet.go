package featurefile

import (
	"io"
	"slices"

	"github.com/parquet-go/parquet-go"

	"soundbite/corpus"
	"soundbite/matrix"
)

// groupBytes is the size of a row group, which has to be held in memory.
const groupBytes = 64 << 20

type parquetEncoder struct {
	out  *parquet.GenericWriter[any]
	keys keys
	row  parquet.Row
}

// orderedGroup keeps its columns in order, where a parquet.Group sorts them by name.
type orderedGroup struct {
	parquet.Group
	fields []parquet.Field
}

func (g orderedGroup) Fields() []parquet.Field { return g.fields }

func (g *orderedGroup) add(name string, node parquet.Node) {
	g.Group[name] = node
	g.fields = append(g.fields, parquet.Group{name: node}.Fields()...)
}

func newParquetEncoder(out io.Writer, keys keys, columns []string) *parquetEncoder {
	group := orderedGroup{Group: parquet.Group{}}
	for _, key := range keys.columns {
		group.add(key.name, key.parquetNode())
	}
	for _, name := range columns {
		group.add(name, parquet.Leaf(parquet.FloatType))
	}
	// The library's buffers are sized for a few columns, and there may be many thousands.
	columnBytes := max(groupBytes/len(group.fields), 1<<10)
	pageBytes := min(columnBytes, parquet.DefaultPageBufferSize)
	return &parquetEncoder{keys: keys, out: parquet.NewGenericWriter[any](out, parquet.NewSchema("features", group),
		parquet.MaxRowsPerRowGroup(int64(columnBytes/4)), parquet.PageBufferSize(pageBytes),
		parquet.ColumnPageBuffers(parquet.NewChunkBufferPool(pageBytes/4)), parquet.DefaultEncodingFor(parquet.ByteArray, &parquet.Plain))}
}

func (e *parquetEncoder) write(clip corpus.Clip, rows matrix.Dense) error {
	for chunk := range rows.Rows {
		e.row = slices.Grow(e.row[:0], len(e.keys.columns)+rows.Cols)
		for i, key := range e.keys.columns {
			e.row = append(e.row, key.parquetValue(key.cell(clip, chunk), i))
		}
		for _, value := range rows.Row(chunk) {
			e.row = append(e.row, parquet.FloatValue(value).Level(0, 0, len(e.row)))
		}
		if _, err := e.out.WriteRows([]parquet.Row{e.row}); err != nil {
			return err
		}
	}
	return nil
}

func (k key) parquetNode() parquet.Node {
	node := parquet.Leaf(parquet.Int64Type)
	switch k.sample().(type) {
	case string:
		node = parquet.String()
	case float64:
		node = parquet.Leaf(parquet.DoubleType)
	}
	if k.optional {
		return parquet.Optional(node)
	}
	return node
}

// parquetValue marks an optional value as there or not.
func (k key) parquetValue(cell any, column int) parquet.Value {
	if k.optional && cell != nil {
		return parquet.ValueOf(cell).Level(0, 1, column)
	}
	return parquet.ValueOf(cell).Level(0, 0, column)
}

func (e *parquetEncoder) finish() error { return e.out.Close() }
