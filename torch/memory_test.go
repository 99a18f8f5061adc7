package torch_test

import (
	"errors"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"soundbite/internal/testenv/tensors"
	"soundbite/torch"
)

func TestFailedAllocationsOfCUDAsLibrariesAreOutOfMemory(t *testing.T) {
	for message, outOfMemory := range map[string]bool{
		"CUDA error: out of memory": true,
		"CUDA error: CUBLAS_STATUS_ALLOC_FAILED when calling `cublasCreate(handle)`":              true,
		"CUDA error: CUBLAS_STATUS_NOT_INITIALIZED when calling `cublasCreate(handle)`":           true,
		"cusolver error: CUSOLVER_STATUS_INTERNAL_ERROR, when calling `cusolverDnCreate(handle)`": true,
		"cuFFT error: CUFFT_ALLOC_FAILED":                                                         true,
		"cuFFT error: CUFFT_INTERNAL_ERROR":                                                       true,
		"cuFFT error: CUFFT_INVALID_SIZE":                                                         false,
		"CUDA error: an illegal memory access was encountered":                                    false,
	} {
		err := tensors.Runtime(t).OnCPU().Run(func() error {
			torch.CallAll("aten::_assert_async.msg", torch.Zeros(1), message)
			return nil
		})
		require.ErrorContains(t, err, message)
		assert.Equal(t, outOfMemory, errors.Is(err, torch.ErrOutOfMemory), message)
	}
}

func TestTheCacheIsEmptiedBeforeAnotherTry(t *testing.T) {
	count := tensors.PretendGPU(t, 1)
	tensors.Run(t, func() {
		assert.ErrorIs(t, torch.Try(func() error {
			torch.Zeros(1 << 20)
			return nil
		}), torch.ErrOutOfMemory)
	})
	assert.Equal(t, 1, count().EmptiedCaches)
}
