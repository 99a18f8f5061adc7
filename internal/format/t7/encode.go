package t7

import (
	"bufio"
	"cmp"
	"encoding/binary"
	"fmt"
	"io"
	"maps"
	"slices"
)

type encoder struct {
	*bufio.Writer // keeps its first error for Flush
	ids           map[any]int
}

func newEncoder(w io.Writer) encoder { return encoder{bufio.NewWriter(w), map[any]int{}} }

// Encode writes values as Decode reads them. Anything else, a function included, is written as nil.
func Encode(w io.Writer, values ...any) error {
	e := newEncoder(w)
	for _, value := range values {
		e.value(value)
	}
	return e.Flush()
}

func (e encoder) put(values ...any) {
	for _, value := range values {
		switch value := value.(type) {
		case int:
			e.put(int32(value))
		case string:
			e.put(len(value))
			_, _ = e.WriteString(value)
		default:
			_ = binary.Write(e, binary.LittleEndian, value)
		}
	}
}

func (e encoder) value(value any) {
	switch value := value.(type) {
	case float64:
		e.put(tagNumber, value)
	case string:
		e.put(tagString, value)
	case bool:
		e.put(tagBoolean, [4]bool{value})
	case *Table:
		e.once(tagTable, value, func() { e.table(value) })
	case *Object:
		e.once(tagObject, value, func() {
			e.put("V 1", value.Class)
			e.value(value.Fields)
		})
	case *Tensor:
		e.once(tagObject, value, func() { e.tensor(value) })
	case *Storage:
		e.once(tagObject, value, func() {
			e.put("V 1", "torch."+value.Element+"Storage", int64(len(value.Data)/elementSizes[value.Element]))
			_, _ = e.Write(value.Data)
		})
	default:
		e.put(tagNil)
	}
}

// once writes a value's number, and its content if that has not been written yet.
func (e encoder) once(tag int, value any, content func()) {
	id, known := e.ids[value]
	if known {
		e.put(tag, id)
		return
	}
	e.ids[value] = len(e.ids) + 1
	e.put(tag, len(e.ids))
	content()
}

func (e encoder) table(table *Table) {
	byName := func(a, b any) int { return cmp.Compare(fmt.Sprint(a), fmt.Sprint(b)) }
	e.put(len(table.Entries))
	for _, key := range slices.SortedFunc(maps.Keys(table.Entries), byName) {
		e.value(key)
		e.value(table.Entries[key])
	}
}

func (e encoder) tensor(tensor *Tensor) {
	storage := cmp.Or(tensor.Storage, &Storage{Element: "Float"})
	e.put("V 1", "torch."+storage.Element+"Tensor", len(tensor.Shape))
	for _, long := range slices.Concat(tensor.Shape, tensor.Strides, []int{tensor.Offset + 1}) {
		e.put(int64(long))
	}
	e.value(storage)
}
