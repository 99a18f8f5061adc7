package finetune

import (
	"archive/zip"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"

	"soundbite/encoder"
	"soundbite/internal/plumbing/disk"
	"soundbite/matrix"
)

// Tuning is what a model file holds of a fine-tuned encoder.
type Tuning struct {
	// Location and Checksum are those of the encoder as it came.
	Location string `json:"encoder"`
	Checksum string `json:"checksum"`
	// Sizes counts each weight's values, which lie in valuesFile in the order of their names.
	Sizes   map[string]uint32 `json:"sizes"`
	Weights Weights           `json:"-"`
}

const headerFile, valuesFile = "tuned.json", "tuned.f32"

// Write adds a tuning, if there is one, to a model file.
func (t *Tuning) Write(add func(name string, content any) error) error {
	if t == nil {
		return nil
	}
	header := Tuning{Location: t.Location, Checksum: t.Checksum, Sizes: map[string]uint32{}}
	var values []float32
	for _, name := range t.Weights.names() {
		header.Sizes[name], values = uint32(len(t.Weights[name])), append(values, t.Weights[name]...)
	}
	described, err := json.MarshalIndent(header, "", " ")
	return errors.Join(err, add(headerFile, described), add(valuesFile, values))
}

// Read returns the tuning in a model file, or nil.
func Read(archive *zip.Reader) (*Tuning, error) {
	if !slices.ContainsFunc(archive.File, func(file *zip.File) bool { return file.Name == headerFile }) {
		return nil, nil
	}
	described, err := disk.ReadStored(archive, headerFile)
	if err != nil {
		return nil, err
	}
	t := &Tuning{Weights: Weights{}}
	data, err := disk.ReadStored(archive, valuesFile)
	if err := errors.Join(err, json.Unmarshal(described, t)); err != nil {
		return nil, err
	}
	values := make([]float32, len(data)/4)
	_, _ = binary.Decode(data, binary.LittleEndian, values) // the lengths agree
	for _, name := range slices.Sorted(maps.Keys(t.Sizes)) {
		size := int(t.Sizes[name])
		if size == 0 || size > len(values) || !matrix.Vector(values[:size]).Finite() {
			return nil, fmt.Errorf("its fine-tuned weight %.80q is damaged", name)
		}
		t.Weights[name], values = values[:size], values[size:]
	}
	return t, nil
}

// Over returns the tuned encoder, which takes over the closing of base.
func (t *Tuning) Over(base encoder.Encoder) (encoder.Encoder, error) {
	if sum := base.Info().Checksum; sum != t.Checksum {
		err := fmt.Errorf("%s has checksum %s, and the weights that were fine-tuned had %s (put those back)",
			t.Location, sum, t.Checksum)
		return nil, errors.Join(err, base.Close())
	}
	tuned, err := t.Weights.In(base)
	if err != nil {
		return nil, errors.Join(err, base.Close())
	}
	tuned.base = base
	return tuned, nil
}
