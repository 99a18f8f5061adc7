package torch

import (
	"errors"
	"regexp"
)

// ErrOutOfMemory is wrapped by the error of work that did not fit on a GPU.
var ErrOutOfMemory = errors.New("out of device memory")

// failedAllocation matches what libtorch says when the driver, cuBLAS, cuDNN, cuFFT or cuSOLVER finds no memory: those
// allocate by themselves, and their errors have no type. For want of memory, a handle or an FFT's plan may also fail
// with a status that names no cause.
var failedAllocation = regexp.MustCompile(
	"CUDA (driver )?error: out of memory|_ALLOC(ATION)?_FAILED|CUFFT_INTERNAL_ERROR|calling `(cublas|cusolverDn)Create\\(")

// FreeMemory returns the bytes that a GPU has free.
func (d Device) FreeMemory() int { return int(Call("soundbite::free_memory", d).Item()) }

// emptyCache gives the driver the blocks that libtorch keeps for its next tensors, which CUDA's libraries cannot use.
func emptyCache() error {
	if CurrentDevice().IsCUDA() {
		CallAll("soundbite::empty_cache")
	}
	return nil
}
