package t7

import (
	"cmp"
	"math"
	"regexp"
	"strings"

	"soundbite/internal/plumbing/cursor"
)

// The limits on a file.
const (
	maxDepth  = 200
	maxValues = 1 << 18
	maxRank   = 16
	maxString = 1 << 20
)

// Each value starts with one of these tags.
const (
	tagNil = iota
	tagNumber
	tagString
	tagTable
	tagObject
	tagBoolean
	tagUnnumberedFunction
	tagOldFunction
	tagFunction
)

var arrayClass = regexp.MustCompile(`^torch\.(?:Cuda)?(Byte|Char|Short|Int|Long|Half|Float|Double|)(Tensor|Storage)$`)

type decoder struct {
	*cursor.Cursor
	seen          map[int]any
	depth, values int
}

// Decode returns the values that follow each other in a file. They share its memory.
func Decode(data []byte) ([]any, error) {
	d := decoder{Cursor: cursor.New(data), seen: map[int]any{}}
	values := []any{d.value()}
	for d.Left() > 0 {
		values = append(values, d.value())
	}
	if d.Err() != nil {
		return nil, d.Err()
	}
	return values, nil
}

func (d *decoder) value() any {
	d.depth++
	d.values++
	defer func() { d.depth-- }()
	d.Within(d.depth, maxDepth, "levels of nesting")
	d.Within(d.values, maxValues, "values")
	switch tag := d.Int32(); tag {
	case tagNil:
		return nil
	case tagNumber:
		return math.Float64frombits(d.Uint(8))
	case tagString:
		return d.string()
	case tagBoolean:
		return d.Int32() == 1
	case tagUnnumberedFunction:
		return d.function(new(Function))
	case tagTable, tagObject, tagOldFunction, tagFunction:
		return d.numbered(tag)
	default:
		d.Failf("%d is not a Torch7 type", tag)
		return nil
	}
}

// numbered reads a value that is written out once, and afterwards referred to by its number.
func (d *decoder) numbered(tag int) any {
	id := d.Int32()
	if known, ok := d.seen[id]; ok {
		return known
	}
	switch tag {
	case tagTable:
		return d.pairs(remember[Table](d, id), d.Int32())
	case tagObject:
		return d.object(id)
	default:
		return d.function(remember[Function](d, id))
	}
}

// remember registers a value before its content is read, since that may refer back to it.
func remember[T any](d *decoder, id int) *T {
	value := new(T)
	d.seen[id] = value
	return value
}

func (d *decoder) string() string {
	return string(d.Take(d.Within(d.Int32(), maxString, "bytes of text"), 1))
}

func (d *decoder) pairs(table *Table, count int) *Table {
	return d.fill(table, count, func(int) any { return d.value() })
}

func (d *decoder) fill(table *Table, count int, key func(i int) any) *Table {
	table.Entries = map[any]any{}
	count = d.Within(count, maxValues, "entries")
	for i := 0; i < count && d.Err() == nil; i++ {
		key := key(i)
		table.Entries[key] = d.value()
	}
	return table
}

func (d *decoder) function(function *Function) *Function {
	d.Take(d.Int32(), 1)
	function.Upvalues, _ = d.value().(*Table)
	return function
}

func (d *decoder) object(id int) any {
	class := d.string()
	if strings.HasPrefix(class, "V ") { // very old files have no version
		class = d.string()
	}
	switch array := arrayClass.FindStringSubmatch(class); {
	case array != nil && array[2] == "Tensor":
		return d.tensor(remember[Tensor](d, id))
	case array != nil:
		storage := remember[Storage](d, id)
		storage.Element = cmp.Or(array[1], "Float")
		storage.Data = d.Take(d.Int64(), elementSizes[storage.Element])
		return storage
	case class == "tds.Hash":
		return d.pairs(remember[Table](d, id), d.Int64())
	case class == "tds.Vec":
		return d.fill(remember[Table](d, id), d.Int64(), func(i int) any { return float64(i + 1) })
	}
	object := remember[Object](d, id)
	object.Class = class
	object.Fields, _ = d.value().(*Table)
	return object
}

func (d *decoder) tensor(tensor *Tensor) *Tensor {
	rank := d.Within(d.Int32(), maxRank, "dimensions")
	tensor.Shape, tensor.Strides = d.longs(rank), d.longs(rank)
	tensor.Offset = d.Int64() - 1
	tensor.Storage, _ = d.value().(*Storage)
	return tensor
}

func (d *decoder) longs(count int) []int {
	values := make([]int, count)
	for i := range values {
		values[i] = d.Int64()
	}
	return values
}
