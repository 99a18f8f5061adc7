package t7

import (
	"errors"
	"fmt"
	"slices"
)

// Table is a Lua table, or one of tds's hashes and vectors. A nil *Table reads as empty.
type Table struct{ Entries map[any]any }

// Get returns the value at a key if it is a T, else T's zero value. Numeric keys are float64.
func Get[T any](table *Table, key any) (value T) {
	if table != nil {
		value, _ = table.Entries[key].(T)
	}
	return value
}

// List returns the values at the keys 1, 2, 3 and so on.
func (t *Table) List() (values []any) {
	for key := 1.0; Get[any](t, key) != nil; key++ {
		values = append(values, t.Entries[key])
	}
	return values
}

// Object is an instance of a class, such as nn.Sequential.
type Object struct {
	Class  string
	Fields *Table
}

// Function is a Lua function, whose code is passed over.
type Function struct{ Upvalues *Table }

// Storage holds the elements of one or more tensors.
type Storage struct {
	// Element is Byte, Char, Short, Int, Long, Half, Float or Double, whatever the device.
	Element string
	// Data is little-endian, and shares the file's memory.
	Data []byte
}

var elementSizes = map[string]int{
	"Byte": 1, "Char": 1, "Short": 2, "Int": 4, "Long": 8, "Half": 2, "Float": 4, "Double": 8,
}

// Tensor is a strided view of a storage, which is nil if the tensor is empty.
type Tensor struct {
	Shape, Strides []int
	// Offset is the place of the first element in the storage, counted from 0.
	Offset  int
	Storage *Storage
}

// Bytes returns the elements of a contiguous tensor of one element type, in row-major order.
func (t *Tensor) Bytes(element string) ([]byte, error) {
	if t == nil || t.Storage == nil || len(t.Shape) == 0 {
		return nil, errors.New("the tensor is missing")
	}
	if t.Storage.Element != element {
		return nil, fmt.Errorf("the tensor holds %s values, not %s", t.Storage.Element, element)
	}
	size := elementSizes[element]
	count, stored := 1, len(t.Storage.Data)/size
	for i, length := range slices.Backward(t.Shape) {
		if length < 1 || t.Offset < 0 || length > (stored-t.Offset)/count {
			return nil, fmt.Errorf("a tensor of shape %v does not fit its storage", t.Shape)
		}
		if length > 1 && t.Strides[i] != count {
			return nil, errors.New("the tensor is not contiguous")
		}
		count *= length
	}
	return t.Storage.Data[t.Offset*size:][:count*size], nil
}
