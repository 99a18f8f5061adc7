package transformer

import (
	"fmt"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"

	"soundbite/internal/testenv"
	"soundbite/internal/testenv/tensors"
	"soundbite/torch"
)

func noise(seed uint64, shape ...int) torch.Tensor {
	count := 1
	for _, size := range shape {
		count *= size
	}
	return torch.From(testenv.Noise(seed, count), shape...)
}

// The GPU's way is libtorch's own attention, so this also checks the CPU's against a reference.
func TestAttentionIsTheSameWindowByWindowAndTogether(t *testing.T) {
	const heads, size = 3, 8
	uneven := []int{5, longWindow + 1, 1, 40}
	for _, s := range []scene{
		{keys: uneven, queries: uneven},
		{keys: uneven, queries: []int{2, 30, 1, 40}},
		{keys: []int{7, 7}, queries: []int{7, 3}},
	} {
		for _, biased := range []bool{false, true} {
			tensors.Run(t, func() {
				rows, longest := len(LeadingRows(s.keys, s.keys)), slices.Max(s.keys)
				qkv, gates := noise(1, rows, 3, heads, size), torch.Tensor{}
				if biased {
					gates, s.distances = noise(2, rows, heads), noise(3, heads, longest, longest)
				}
				together, each := torch.Values[float32](attendTogether(qkv, gates, s)), torch.Values[float32](attendEach(qkv, gates, s))
				assert.Less(t, testenv.RelativeError(together, each), 1e-5, "%v, biased: %v", s.queries, biased)
			})
		}
	}
}

func TestPatchesStayWithinTheirWindows(t *testing.T) {
	tensors.Run(t, func() {
		patches := Patches(torch.From([]float32{1, 2, 3, 4, 5}, 5, 1), []int{3, 2}, 3, 2, 1)
		assert.Equal(t, []float32{0, 1, 2, 2, 3, 0, 0, 4, 5}, torch.Values[float32](patches))
	})
}

func TestPassesAreBounded(t *testing.T) {
	tensors.Run(t, func() {
		passes, total := intoPasses(slices.Repeat([]Window{{Rows: 700}}, 1000)), 0
		for _, pass := range passes {
			assert.False(t, tooLarge(700*len(pass), 700*len(pass)))
			total += len(pass)
		}
		assert.Equal(t, 1000, total)
	})
}

func BenchmarkAttendEach(b *testing.B) {
	for _, rows := range []int{70, 100, 140, 190, 1500} {
		b.Run(fmt.Sprint(rows), func(b *testing.B) {
			tensors.Run(b, func() {
				qkv, s := noise(1, rows, 3, 12, 64), scene{keys: []int{rows}, queries: []int{rows}}
				for b.Loop() {
					torch.Scoped(func() { attendEach(qkv, torch.Tensor{}, s) })
				}
			})
		})
	}
}
