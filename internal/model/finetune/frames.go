package finetune

import (
	"math/rand/v2"

	"soundbite/encoder"
	"soundbite/internal/plumbing/lists"
	"soundbite/matrix"
	"soundbite/torch"
)

// marking is an encoder of one tap, with all the padding that the layers above it read. It adds a last column,
// from which a cached clip can be cut into its sequences again: each one's first row holds its number of rows
// of audio, and the others 0.
type marking struct {
	network
	depth int
}

func (m marking) Frames(tap string, samples int, _ bool) int {
	return m.network.Frames(tap, samples, true)
}

func (m marking) Encode(batch encoder.Batch, emit func(encoder.Piece)) {
	marks := lists.Map(batch.Clips, func(clip []float32) (marks []float32) {
		for _, span := range m.sequences(m.depth, clip) {
			marks = append(append(marks, float32(span.kept)), make([]float32, span.rows-1)...)
		}
		return marks
	})
	batch.KeepPadding, batch.Averaged = true, nil
	m.network.Encode(batch, func(piece encoder.Piece) {
		torch.Scoped(func() {
			rows := piece.Frames.Size(0)
			piece.Frames = torch.Cat(1, piece.Frames, torch.From(marks[piece.Clip][piece.First:][:rows], rows, 1))
			emit(piece)
		})
	})
}

// sequence is marked frames that go through the network together, of which so many are the audio's.
type sequence struct {
	matrix.Dense
	kept int
}

// clip holds one sequence for each window of the encoder.
type clip []sequence

// unmark cuts a clip's frames into sequences, and drops so many rows at both ends of each.
func unmark(frames matrix.Dense, spare int) (c clip) {
	for first, row := 0, 1; row <= frames.Rows; row++ {
		if row == frames.Rows || frames.Row(row)[frames.Cols-1] > 0 {
			whole := sequence{frames, int(frames.Row(first)[frames.Cols-1])}
			c, first = append(c, whole.rows(first+spare, row-first-2*spare)), row
		}
	}
	return c
}

// lengths counts each sequence's rows, padding included.
func (c clip) lengths() []int { return lists.Map(c, func(s sequence) int { return s.Rows }) }

// unmarked returns the rows of all sequences, without their last column.
func (c clip) unmarked() torch.Tensor {
	return torch.Compute(func() torch.Tensor {
		marked := torch.FromMatrix(matrix.Stack(lists.Map(c, func(s sequence) matrix.Dense { return s.Dense })...))
		return marked.Narrow(1, 0, marked.Size(1)-1).Contiguous()
	})
}

func (s sequence) rows(first, count int) sequence {
	s.Rows, s.Data = count, s.Data[first*s.Cols:][:count*s.Cols]
	return s
}

// A crop has from minCrop to maxCrop of a sequence's audio, and at most maxCropRows, which bounds its cost.
const minCrop, maxCrop, maxCropRows = 0.4, 0.8, 500

// crop returns a random stretch of one sequence. It keeps the number of rows around the audio.
func (c clip) crop(random *rand.Rand) clip {
	s := c[random.IntN(len(c))]
	share := minCrop + (maxCrop-minCrop)*random.Float64()
	dropped := s.kept - min(1+int(share*float64(s.kept)), maxCropRows)
	s.kept -= dropped
	return clip{s.rows(random.IntN(dropped+1), s.Rows-dropped)}
}
