package modelfile

import (
	"archive/zip"
	"encoding/binary"
	"fmt"
	"maps"
	"slices"

	"soundbite/internal/plumbing/disk"
	"soundbite/matrix"
)

// weights is the content of weightsFile: a model's matrices end to end, row by row, as little-endian float32.
type weights struct {
	values []float32
	// fetched counts the values handed out, so that overlapping extents cannot stand for more than the file holds.
	fetched uint64
}

// extent locates a matrix among the weights.
type extent struct {
	First uint32 `json:"first"`
	Rows  uint32 `json:"rows"`
	Cols  uint32 `json:"cols"`
}

func (w *weights) add(matrices map[string]matrix.Dense) map[string]extent {
	extents := map[string]extent{}
	for _, name := range slices.Sorted(maps.Keys(matrices)) {
		m := matrices[name]
		extents[name] = extent{uint32(len(w.values)), uint32(m.Rows), uint32(m.Cols)}
		w.values = append(w.values, m.Data...)
	}
	return extents
}

func readWeights(archive *zip.Reader) (*weights, error) {
	data, err := disk.ReadStored(archive, weightsFile)
	if err != nil {
		return nil, err
	}
	w := &weights{values: make([]float32, len(data)/4)}
	_, err = binary.Decode(data, binary.LittleEndian, w.values)
	return w, err
}

func (w *weights) fetch(extents map[string]extent) (map[string]matrix.Dense, error) {
	matrices, stored := map[string]matrix.Dense{}, uint64(len(w.values))
	for name, e := range extents {
		size := uint64(e.Rows) * uint64(e.Cols)
		if size == 0 || size > stored-w.fetched || uint64(e.First)+size > stored {
			return nil, fmt.Errorf("%.80q is empty or lies outside %s", name, weightsFile)
		}
		w.fetched += size
		matrices[name] = matrix.Dense{Rows: int(e.Rows), Cols: int(e.Cols), Data: w.values[e.First:][:size:size]}
	}
	return matrices, nil
}
