// Package cereal reads the models that flashlight and wav2letter++ wrote with the cereal library.
// Such a file does not describe itself, so only the classes of the gated ConvNets are known.
package cereal

import "soundbite/internal/plumbing/cursor"

// The limits on a file.
const (
	maxDepth  = 8
	maxItems  = 1 << 16 // in all its lists together
	maxString = 1 << 20
)

// fresh marks the first use of a pointer or of a class name, after which its content follows.
const fresh = 1 << 31

// archive reads cereal's binary encoding.
type archive struct {
	*cursor.Cursor
	versions     map[string]int
	names        map[uint64]string
	objects      map[uint64]any
	depth, items int
}

func newArchive(data []byte) *archive {
	return &archive{
		Cursor: cursor.New(data), versions: map[string]int{}, names: map[uint64]string{}, objects: map[uint64]any{},
	}
}

func (a *archive) count() int {
	count := a.Within(a.Int64(), maxItems-a.items, "more items")
	a.items += count
	return count
}

func (a *archive) bool() bool { return a.Uint(1) != 0 }

func (a *archive) string() string {
	return string(a.Take(a.Within(a.Int64(), maxString, "bytes of text"), 1))
}

// version returns a class's version, which is written only where the class first occurs.
func (a *archive) version(class string) int {
	if _, known := a.versions[class]; !known {
		a.versions[class] = a.Int32()
	}
	return a.versions[class]
}

// className reads the class of the object behind a polymorphic pointer, or "" if that is null.
func (a *archive) className() string {
	id := a.Uint(4)
	if id&fresh != 0 {
		a.names[id&^fresh] = a.string()
	}
	return a.names[id&^fresh]
}

// vector reads a std::vector.
func vector[T any](a *archive, item func() T) (items []T) {
	for count := a.count(); len(items) < count && a.Err() == nil; {
		items = append(items, item())
	}
	return items
}

// shared reads a std::shared_ptr. A null one gives T's zero value.
func shared[T any](a *archive, content func() T) T {
	id := a.Uint(4)
	if id&fresh != 0 {
		value := content()
		a.objects[id&^fresh] = value
		return value
	}
	value, known := a.objects[id].(T)
	if !known && id != 0 {
		a.Failf("pointer %d refers to nothing of its kind", id)
	}
	return value
}
