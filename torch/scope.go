package torch

import (
	"errors"
	"fmt"
	"runtime"
	"slices"
	"sync"
)

// failure is the panic of a failed operator.
type failure struct{ error }

// abort is the panic of Abort.
type abort struct{ error }

// Abort leaves tensor code at once, as a failed operator does. Try, Run and Each return err.
func Abort(err error) { panic(abort{err}) }

// worker is the state of one locked thread.
type worker struct {
	device    Device
	precision Precision
	// threads is its share of the runtime's cores.
	threads, cores int
	grad           bool
	owned          []Tensor
	words          []word
}

var workers sync.Map // thread -> *worker

func current() *worker {
	w, ok := workers.Load(threadID())
	if !ok {
		panic(errors.New("torch: tensors are used only inside Runtime.Run or Runtime.Each"))
	}
	return w.(*worker)
}

func (w *worker) run(work func() error) error {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	workers.Store(threadID(), w)
	defer workers.Delete(threadID())
	defer w.release(0)
	return Try(func() error {
		w.configure()
		if w.device.IsCUDA() {
			CallAll("soundbite::use_device", w.device)
		}
		return work()
	})
}

// Try runs work on a worker, and returns a failed operator's panic as an error. After ErrOutOfMemory, what
// the work's scopes have freed is back with the GPU's driver, ready for another try.
func Try(work func() error) error {
	err := catch(work)
	if errors.Is(err, ErrOutOfMemory) {
		return errors.Join(err, catch(emptyCache))
	}
	return err
}

func catch(work func() error) (err error) {
	defer func() {
		switch cause := recover().(type) {
		case nil:
		case failure:
			err = fmt.Errorf("libtorch: %w", cause.error)
		case abort:
			err = cause.error
		default:
			panic(cause)
		}
	}()
	return work()
}

func (w *worker) release(mark int) {
	for _, tensor := range slices.Backward(w.owned[mark:]) {
		tensor.Free()
	}
	w.owned = slices.Delete(w.owned, mark, len(w.owned))
}

// detach moves the tensor to a new handle that no scope owns.
func (t Tensor) detach() Tensor {
	if !t.Defined() {
		return t
	}
	moved := Tensor{&handle{t.pointer()}}
	t.handle.pointer = nil
	return moved
}

// Scoped runs work, then frees the tensors that it made.
func Scoped(work func()) {
	w := current()
	defer w.release(len(w.owned))
	work()
}

// Compute runs work, then frees the tensors that it made, except its result.
func Compute(work func() Tensor) Tensor {
	w := current()
	mark := len(w.owned)
	result := work()
	if slices.Contains(w.owned[mark:], result) {
		result = result.detach()
		defer func() { w.owned = append(w.owned, result) }()
	}
	w.release(mark)
	return result
}

// WithGrad runs work with autograd recording, which is otherwise off.
func WithGrad(work func()) { current().with(current().precision, true, work) }

func (w *worker) with(precision Precision, grad bool, work func()) {
	set := func(precision Precision, grad bool) {
		w.precision, w.grad = precision, grad
		w.configure()
	}
	defer set(w.precision, w.grad)
	set(precision, grad)
	work()
}

// WithAllCores runs work, which the runtime's other workers wait for, on their cores too.
func WithAllCores(work func()) {
	w := current()
	set := func(threads int) {
		w.threads = threads
		w.configure()
	}
	defer set(w.threads)
	set(w.cores)
	work()
}

// GradEnabled reports whether the caller is inside WithGrad.
func GradEnabled() bool { return current().grad }

// Gradients returns the gradient of a scalar loss for each parameter. A parameter that the loss
// does not depend on is an error.
func Gradients(loss Tensor, parameters []Tensor) []Tensor {
	return CallAll("soundbite::gradients", loss, parameters)
}

// Store owns tensors that outlive their scope, such as weights. Any worker on their device may read
// them. The zero value is ready, and is safe for concurrent use.
type Store struct {
	lock sync.Mutex
	kept []Tensor
}

// Keep takes a tensor from its scope. Use the result from then on.
func (s *Store) Keep(t Tensor) Tensor {
	s.lock.Lock()
	defer s.lock.Unlock()
	t = t.detach()
	s.kept = append(s.kept, t)
	return t
}

// Free releases all that was kept.
func (s *Store) Free() {
	s.lock.Lock()
	defer s.lock.Unlock()
	for _, tensor := range s.kept {
		tensor.Free()
	}
	s.kept = nil
}

// PerDevice holds a value, such as a layer's weights, that is made once on each device that asks.
// The zero value is ready, and is safe for concurrent use.
type PerDevice[T any] struct{ slots sync.Map }

type slot[T any] struct {
	lock  sync.Mutex
	made  bool
	value T
}

// Get returns the current device's value, calling build in a scope of its own if there is none.
func (p *PerDevice[T]) Get(build func() T) T {
	entry, _ := p.slots.LoadOrStore(CurrentDevice(), new(slot[T]))
	s := entry.(*slot[T])
	s.lock.Lock()
	defer s.lock.Unlock()
	if !s.made {
		Scoped(func() { s.value, s.made = build(), true })
	}
	return s.value
}
