package extract

import (
	"fmt"
	"math"
	"time"

	"soundbite/matrix"
)

// output merges the parts of one clip's leaf into rows, in float64, and writes each row as it ends.
type output struct {
	job          *Job
	into         destination
	leaf         *Leaf
	clip         int
	frames, rows int

	entry entry
	// seen counts the clip's frames so far, and inRow those of the current row.
	seen, inRow int
	// moments holds the current row's means and, for MeanStd, then its variances.
	moments []float64
}

func newOutput(job *Job, into destination, leaf *Leaf, t task) *output {
	frames, rows := leaf.Rows(len(t.samples))
	return &output{job: job, into: into, leaf: leaf, clip: t.clip, frames: frames, rows: rows}
}

// rowEnd returns the frame after the last that is pooled with a given one.
func (o *output) rowEnd(frame int) int {
	if o.leaf.Pool.Kind == Frames {
		return o.frames
	}
	return chunkEnd(frame, o.frames, o.rows)
}

func chunkEnd(frame, frames, rows int) int {
	row := ((frame+1)*rows - 1) / frames
	return (row + 1) * frames / rows
}

// minAveraged is the shortest chunk whose mean an encoder may compute for less than its frames.
const minAveraged = 500 * time.Millisecond

// averaged returns encoder.Batch's Averaged, for the taps that a single leaf only takes means of.
func averaged(leaves []*Leaf, b batch) map[string]func(clip, frame int) int {
	ends, uses := map[string]func(clip, frame int) int{}, map[string]int{}
	for _, leaf := range leaves {
		for _, tap := range leaf.Taps {
			uses[tap.Name]++
		}
	}
	for _, leaf := range leaves {
		tap := leaf.Taps[0].Name
		if uses[tap] == 1 && leaf.Fusion == nil && (leaf.Pool.Kind == Mean || leaf.Pool.Chunk >= minAveraged) {
			ends[tap] = func(clip, frame int) int {
				frames, rows := leaf.Rows(len(b[clip].samples))
				return chunkEnd(frame, frames, rows)
			}
		}
	}
	return ends
}

// add takes what pooler.summarise made of the next so many frames.
func (o *output) add(values []float32, frames int) error {
	end := o.rowEnd(o.seen)
	o.seen += frames
	if o.leaf.Pool.Kind == Frames {
		return o.write(matrix.Dense{Rows: frames, Cols: o.leaf.Width, Data: values})
	}
	o.merge(values, frames)
	if o.seen < end {
		return nil
	}
	row := matrix.New(1, o.leaf.Width)
	for i, moment := range o.moments {
		if o.leaf.Pool.Kind == MeanStd && i >= row.Cols/2 {
			moment = math.Sqrt(moment)
		}
		row.Data[i] = float32(moment)
	}
	o.moments, o.inRow = nil, 0
	return o.write(row)
}

// merge is Chan's update of means and variances.
func (o *output) merge(values []float32, frames int) {
	if o.moments == nil {
		o.moments = make([]float64, len(values))
	}
	o.inRow += frames
	share, means := float64(frames)/float64(o.inRow), len(values)
	if o.leaf.Pool.Kind == MeanStd {
		means /= 2
	}
	for i := range means {
		shift := float64(values[i]) - o.moments[i]
		o.moments[i] += share * shift
		if v := means + i; v < len(values) {
			o.moments[v] = (1-share)*(o.moments[v]+share*shift*shift) + share*float64(values[v])
		}
	}
}

// write appends rows to the entry, and commits it with the last. A clip with a fault leaves no entry.
func (o *output) write(rows matrix.Dense) (err error) {
	if o.job.Faults[o.clip] == nil && !rows.Finite() {
		o.job.Faults[o.clip] = fmt.Errorf("%s gives values that are not finite at %s", o.job.Clips[o.clip].File, o.leaf.Name)
	}
	if o.job.Faults[o.clip] != nil {
		return nil
	}
	if o.entry == nil {
		created, err := o.into.create(o.leaf, o.clip)
		if err != nil {
			return err
		}
		o.entry = created
	}
	if err := o.entry.Append(rows); err != nil || o.seen < o.frames {
		return err
	}
	err, o.entry = o.entry.Commit(), nil
	return err
}

func (o *output) miscounted() error {
	return fmt.Errorf("%s did not give the %d frames that it promised of %s at %s (this is a fault in soundbite)",
		o.leaf.Source.Location, o.frames, o.job.Clips[o.clip].File, o.leaf.Name)
}

// discard drops the entries that were not committed.
func discard(outputs []*output) {
	for _, o := range outputs {
		if o.entry != nil {
			o.entry.Discard()
		}
	}
}
