package torch

/*
#include <pthread.h>
#include <stdlib.h>
#include "../native/torch.h"

static const char *sb_configure(sb_torch *t, int threads, int grad, int tf32) { return t->configure(threads, grad, tf32); }
static const char *sb_find(sb_torch *t, char *name, char *overload, sb_operator **op) { return t->find(name, overload, op); }
static sb_result sb_call(sb_torch *t, sb_operator *op, int64_t *words, int count) { return t->call(op, words, count); }
static sb_result sb_wrap(sb_torch *t, void *data, sb_layout layout, int share) { return t->wrap(data, &layout, share); }
static sb_layout sb_describe(sb_torch *t, sb_tensor *tensor) { return t->layout(tensor); }
static const char *sb_read(sb_torch *t, sb_tensor *tensor, void *data, int dtype) { return t->read(tensor, data, dtype); }
static void sb_release(sb_torch *t, sb_tensor *tensor) { t->release(tensor); }
*/
import "C"

import (
	"errors"
	"fmt"
	"math"
	"strings"
	"sync"
	"sync/atomic"
	"unsafe"

	"soundbite/internal/ground/native"
)

var (
	library   *C.sb_torch
	operators sync.Map // name -> *C.sb_operator
	live      atomic.Int64
)

var load = sync.OnceValue(func() error {
	forgetOpenMPRegistration()
	defer forgetOpenMPRegistration()
	table, err := native.Load("libsoundbite_torch.so", "sb_torch_v1")
	if err != nil {
		return err
	}
	library = (*C.sb_torch)(table)
	C.sb_configure(library, 1, 0, 0) // starts OpenMP, which registers itself
	return nil
})

// Version loads libtorch and returns its version.
func Version() (string, error) {
	if err := load(); err != nil {
		return "", err
	}
	return C.GoString(library.version), nil
}

// Live returns the number of tensors that have not been freed.
func Live() int { return int(live.Load()) }

// Call runs an operator of libtorch's dispatcher, such as "aten::add.Tensor", and returns its first
// result. Arguments follow the operator's schema, and trailing ones may be left to their defaults.
// They are Tensor, []Tensor, int, []int, float64, bool, string, DType, Device or nil.
func Call(name string, arguments ...any) Tensor {
	return CallAll(name, arguments...)[0]
}

// CallAll is Call for an operator with no result or several. Lists are flattened, and numbers
// become tensors.
func CallAll(name string, arguments ...any) []Tensor {
	w := current()
	words := w.words[:0]
	for _, argument := range arguments {
		words = encode(words, argument)
	}
	w.words = words
	return w.adopt(name, C.sb_call(library, operator(name), unsafe.SliceData(words), C.int(len(words))))
}

func operator(name string) *C.sb_operator {
	if known, ok := operators.Load(name); ok {
		return known.(*C.sb_operator)
	}
	base, overload, _ := strings.Cut(name, ".")
	cBase, cOverload := C.CString(base), C.CString(overload)
	defer C.free(unsafe.Pointer(cBase))
	defer C.free(unsafe.Pointer(cOverload))
	var found *C.sb_operator
	check(name, C.sb_find(library, cBase, cOverload, &found)) //nolint:gocritic // cgo's expansion repeats an operand
	operators.Store(name, found)
	return found
}

type word = C.int64_t

func encode(words []word, argument any) []word {
	switch value := argument.(type) {
	case nil:
		return append(words, C.SB_NONE, 0)
	case bool:
		return append(words, C.SB_BOOL, 1, word(flag(value)))
	case int:
		return append(words, C.SB_INT, 1, word(value))
	case DType:
		return encode(words, int(value))
	case float64:
		return append(words, C.SB_FLOAT, 1, word(math.Float64bits(value)))
	case Device:
		return encode(words, value.torchName())
	case string:
		return encodeList(words, C.SB_STRING, []byte(value), func(b byte) word { return word(b) })
	case []int:
		return encodeList(words, C.SB_INTS, value, func(i int) word { return word(i) })
	case []Tensor:
		return encodeList(words, C.SB_TENSORS, value, Tensor.address)
	case Tensor:
		if !value.Defined() {
			return encode(words, nil)
		}
		return append(words, C.SB_TENSOR, 1, value.address())
	}
	panic(failure{fmt.Errorf("libtorch takes no argument of type %T", argument)})
}

func encodeList[T any](words []word, kind word, items []T, convert func(T) word) []word {
	words = append(words, kind, word(len(items)))
	for _, item := range items {
		words = append(words, convert(item))
	}
	return words
}

func flag(set bool) C.int {
	if set {
		return 1
	}
	return 0
}

func check(name string, message *C.char) {
	if message == nil {
		return
	}
	text := C.GoString(message)
	if failedAllocation.MatchString(text) {
		panic(failure{fmt.Errorf("%w: %s", ErrOutOfMemory, text)})
	}
	panic(failure{fmt.Errorf("%s: %s", name, text)})
}

func (w *worker) adopt(name string, result C.sb_result) []Tensor {
	if result.out_of_memory != 0 {
		panic(failure{fmt.Errorf("%w: %s", ErrOutOfMemory, C.GoString(result.error))})
	}
	check(name, result.error)
	tensors := make([]Tensor, result.count)
	for i, pointer := range unsafe.Slice(result.tensors, result.count) {
		if pointer != nil {
			tensors[i] = Tensor{&handle{pointer}}
			w.owned = append(w.owned, tensors[i])
			live.Add(1)
		}
	}
	return tensors
}

func (w *worker) configure() {
	check("configure", C.sb_configure(library, C.int(w.threads), flag(w.grad), flag(w.precision == TF32)))
}

func threadID() uintptr { return uintptr(C.pthread_self()) }

// handle is shared by the copies of a Tensor, so that a use after Free is an error, not a crash.
type handle struct{ pointer *C.sb_tensor }

func (t Tensor) pointer() *C.sb_tensor {
	if t.handle == nil || t.handle.pointer == nil {
		panic(failure{errors.New("a tensor was used outside its scope")})
	}
	return t.handle.pointer
}

func (t Tensor) address() word { return word(uintptr(unsafe.Pointer(t.pointer()))) }

// Free releases the tensor before its scope ends. Views of it stay valid.
func (t Tensor) Free() {
	if t.handle != nil && t.handle.pointer != nil {
		C.sb_release(library, t.handle.pointer)
		t.handle.pointer = nil
		live.Add(-1)
	}
}

// Shape returns the size of each dimension.
func (t Tensor) Shape() []int {
	layout := C.sb_describe(library, t.pointer())
	shape := make([]int, layout.rank)
	for i := range shape {
		shape[i] = int(layout.shape[i])
	}
	return shape
}

// DType returns the type of the elements.
func (t Tensor) DType() DType { return DType(C.sb_describe(library, t.pointer()).dtype) }

func (t Tensor) read(data unsafe.Pointer, dtype DType) {
	check("read", C.sb_read(library, t.pointer(), data, C.int(dtype)))
}

func wrap(data []byte, dtype DType, shape []int, share bool) Tensor {
	if len(shape) > C.SB_MAX_RANK || elements(shape)*dtype.Size() != len(data) {
		panic(failure{fmt.Errorf("%d bytes do not make a tensor of shape %v", len(data), shape)})
	}
	layout := C.sb_layout{rank: C.int32_t(len(shape)), dtype: C.int32_t(dtype)}
	for i, size := range shape {
		layout.shape[i] = word(size)
	}
	return current().adopt("wrap", C.sb_wrap(library, unsafe.Pointer(unsafe.SliceData(data)), layout, flag(share)))[0]
}
