package find

import (
	"context"
	"math"

	"gonum.org/v1/gonum/floats"

	"soundbite/corpus"
	"soundbite/internal/model/dataset"
	"soundbite/matrix"
)

// passage is a run of windows without a gap, compared with the examples.
type passage struct {
	// clip names its recording.
	clip corpus.Clip
	// Step i lasts from edges[i] to edges[i+1], in seconds.
	edges []float64
	// steps holds the similarity of each step, and spans that of the span that starts with it. A passage that is
	// shorter than a span has one.
	steps, spans []float32
}

// compare reads the windows one at a time, and keeps only their similarities.
func compare(ctx context.Context, store dataset.Store, heard encoded, like examples) (passages []passage, err error) {
	bar := store.Log.Start("Searching", len(heard.windows))
	defer bar.Close()
	err = store.Runtime.OnCPU().Run(func() error {
		w, err := newWhitening(ctx, heard)
		if err != nil {
			return err
		}
		target, span := meanDirection(w, like), like.span()
		for first := 0; first < len(heard.windows); {
			c := newComparer(heard.windows[first], target, span)
			end := passageEnd(heard.windows, first)
			for i := first; i < end; i++ {
				rows, err := heard.load(i)
				if err != nil {
					return err
				}
				if err := ctx.Err(); err != nil {
					return err
				}
				c.addWindow(heard.windows[i], w.apply(rows))
				bar.Add(1)
			}
			passages, first = append(passages, c.finish()), end
		}
		return nil
	})
	return passages, err
}

func passageEnd(windows []corpus.Clip, first int) int {
	end := first + 1
	for end < len(windows) && reaches(windows[end-1], windows[end]) {
		end++
	}
	return end
}

// meanDirection gives each example the same weight, whatever its length.
func meanDirection(w whitening, like examples) []float64 {
	sum := make([]float64, len(like[0].mean))
	for _, e := range like {
		whitened := w.apply(matrix.Vector(e.mean))[0]
		if length := floats.Norm(whitened, 2); length > 0 {
			floats.AddScaled(sum, 1/length, whitened)
		}
	}
	return sum
}

// comparer makes a passage of whitened rows.
type comparer struct {
	passage passage
	target  []float64
	span    int
	// recent holds the rows of the latest span, and sum their sum.
	recent [][]float64
	sum    []float64
}

func newComparer(first corpus.Clip, target []float64, span int) *comparer {
	return &comparer{
		passage: passage{clip: first, edges: []float64{first.Start}},
		target:  target, span: span, sum: make([]float64, len(target)),
	}
}

func (c *comparer) addWindow(window corpus.Clip, rows [][]float64) {
	p := &c.passage
	for i, row := range rows {
		p.edges = append(p.edges, window.Start+(window.End-window.Start)*float64(i+1)/float64(len(rows)))
		p.steps = append(p.steps, cosine(row, c.target))
		floats.Add(c.sum, row)
		c.recent = append(c.recent, row)
		if len(c.recent) == c.span {
			p.spans = append(p.spans, cosine(c.sum, c.target))
			floats.Sub(c.sum, c.recent[0])
			c.recent = c.recent[1:]
		}
	}
}

func (c *comparer) finish() passage {
	if len(c.passage.spans) == 0 {
		c.passage.spans = []float32{cosine(c.sum, c.target)}
	}
	return c.passage
}

// cosine is 0 if either vector is.
func cosine(a, b []float64) float32 {
	squares := floats.Dot(a, a) * floats.Dot(b, b)
	if squares == 0 {
		return 0
	}
	return float32(floats.Dot(a, b) / math.Sqrt(squares))
}
