// Package torch gives Go tensors, devices and autograd, over libtorch.
//
// Tensor work runs inside Runtime.Run or Runtime.Each, on a goroutine locked to its thread, because
// libtorch keeps grad mode and thread count by thread. A tensor belongs to the innermost scope and is
// freed with it, unless a Store keeps it. A failing operator panics, so that tensor code can read as
// its formula does; Run and Each turn that into an error.
package torch
