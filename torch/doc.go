// Package torch gives Go tensors, devices and autograd, over libtorch.
//
// Tensor work runs inside Runtime.Run or Runtime.Each, on a goroutine locked to its thread, because
// libtorch keeps grad mode and thread count by thread. A tensor belongs to the innermost scope and is
// freed with it, unless a Store keeps it. A failing operator panics, so that tensor code can read as
// its formula does; Run and Each turn that into an error.
//
// The native library is loaded when it is first needed. So building needs no libtorch, commands that compute
// nothing start at once, and one binary serves CPU and CUDA. The API is modelled on gotorch, which is not a
// dependency: it stopped at libtorch 1.6, and has neither conv1d nor an LSTM.
package torch
