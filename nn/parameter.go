package nn

import (
	"reflect"
	"sync"

	"soundbite/torch"
)

// Parameter is a weight: either frozen, or a tensor that can be trained. The zero value stands for none.
type Parameter struct {
	// Name is the weight's name in its checkpoint.
	Name    string
	value   torch.Tensor
	frozen  *frozen
	factors *factors
}

// factors make the weight base + up·down.
type factors struct {
	base     Parameter
	up, down torch.Tensor
}

type frozen struct {
	load  func() torch.Tensor
	store *torch.Store
	forms sync.Map // form -> *torch.PerDevice
}

type form struct {
	name      string
	precision torch.Precision
}

// Frozen returns a weight that never changes. Load gives it as float32 on the current device, when a
// layer first needs it there. What layers make of it lasts until the store is freed.
func Frozen(name string, store *torch.Store, load func() torch.Tensor) Parameter {
	return Parameter{Name: name, frozen: &frozen{load: load, store: store}}
}

// Variable returns a weight that is the given tensor, which may require gradients and change between calls.
func Variable(name string, value torch.Tensor) Parameter { return Parameter{Name: name, value: value} }

// WithFactors returns a frozen weight plus up·down, which are [out, rank] and [rank, the rest], and may require gradients.
func (p Parameter) WithFactors(up, down torch.Tensor) Parameter {
	return Parameter{Name: p.Name, factors: &factors{p, up, down}}
}

// LowRank returns weight + up·down.
func LowRank(weight, up, down torch.Tensor) torch.Tensor {
	up = up.Reshape(weight.Size(0), -1)
	return weight.Add(torch.Product(up, down.Reshape(up.Size(1), -1).T().Contiguous()).Reshape(weight.Shape()...))
}

// Defined reports whether there is a weight.
func (p Parameter) Defined() bool { return p.IsFrozen() || p.factors != nil || p.value.Defined() }

// IsFrozen reports whether the weight came from Frozen.
func (p Parameter) IsFrozen() bool { return p.frozen != nil }

// Tensor returns the weight on the current device. A frozen one is read-only: clone it to train it.
func (p Parameter) Tensor() torch.Tensor {
	return p.Derived("plain", func(weight torch.Tensor) torch.Tensor { return weight })
}

// Load is Tensor for a frozen weight that is used once: nothing is kept.
func (p Parameter) Load() torch.Tensor { return p.frozen.load() }

// Derived returns a function of the weight. For a frozen weight it is computed once for each name.
func (p Parameter) Derived(name string, derive func(weight torch.Tensor) torch.Tensor) torch.Tensor {
	if f := p.factors; f != nil {
		return derive(LowRank(f.base.Tensor(), f.up, f.down))
	}
	if !p.IsFrozen() {
		return derive(p.value)
	}
	return Prepared(p, name, func(store *torch.Store, weight torch.Tensor) torch.Tensor { return store.Keep(derive(weight)) })
}

// Prepared returns a form of a frozen weight, which is built once for each name, device and precision.
// Its tensors must be kept in the store.
func Prepared[T any](p Parameter, name string, build func(store *torch.Store, weight torch.Tensor) T) T {
	forms, _ := p.frozen.forms.LoadOrStore(form{name, torch.CurrentPrecision()}, new(torch.PerDevice[T]))
	return forms.(*torch.PerDevice[T]).Get(func() T { return build(p.frozen.store, p.Load()) })
}

// Parameters returns the weights in the exported fields of the layer or slice of layers that module
// points to, so that they can be read or replaced.
func Parameters(module any) []*Parameter { return parametersOf(reflect.ValueOf(module).Elem()) }

func parametersOf(v reflect.Value) (found []*Parameter) {
	if !v.CanSet() {
		return nil
	}
	if p, ok := v.Addr().Interface().(*Parameter); ok && p.Defined() {
		return []*Parameter{p}
	}
	switch v.Kind() {
	case reflect.Struct:
		for i := range v.NumField() {
			found = append(found, parametersOf(v.Field(i))...)
		}
	case reflect.Slice, reflect.Array:
		for i := range v.Len() {
			found = append(found, parametersOf(v.Index(i))...)
		}
	default:
	}
	return found
}
