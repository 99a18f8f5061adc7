package weights

import (
	"encoding/json"
	"fmt"

	"soundbite/internal/plumbing/cursor"
	"soundbite/torch"
)

var safetensorsTypes = map[string]torch.DType{
	"F16": torch.Float16, "BF16": torch.BFloat16, "F32": torch.Float32, "F64": torch.Float64,
}

// safetensorsEntry is the header's account of one tensor.
type safetensorsEntry struct {
	DType   string
	Shape   []int
	Offsets [2]int `json:"data_offsets"`
}

// parseSafetensors reads a length, a JSON header of that length, and the values that it locates.
func parseSafetensors(data []byte) (map[string]Tensor, error) {
	file := cursor.New(data)
	header := file.Take(file.Within(file.Int64(), maxMetadata, "bytes of header"), 1)
	values := file.Take(file.Left(), 1)
	if err := file.Err(); err != nil {
		return nil, err
	}
	var entries map[string]json.RawMessage
	if err := json.Unmarshal(header, &entries); err != nil {
		return nil, fmt.Errorf("damaged header: %w", err)
	}
	delete(entries, "__metadata__")
	tensors := make(map[string]Tensor, len(entries))
	for name, entry := range entries {
		var err error
		if tensors[name], err = locate(entry, values); err != nil {
			return nil, fmt.Errorf("tensor %q: %w", name, err)
		}
	}
	return tensors, nil
}

func locate(description, values []byte) (Tensor, error) {
	var entry safetensorsEntry
	if err := json.Unmarshal(description, &entry); err != nil {
		return Tensor{}, err
	}
	first, end := entry.Offsets[0], entry.Offsets[1]
	if first < 0 || end < first || end > len(values) {
		return Tensor{}, errTruncated
	}
	dtype, known := safetensorsTypes[entry.DType]
	if !known {
		return Tensor{shape: entry.Shape}, nil
	}
	t, err := newTensor(values[first:end], dtype, entry.Shape, nil)
	if err == nil && len(t.data) != end-first {
		err = fmt.Errorf("%d bytes do not make the shape %v", end-first, entry.Shape)
	}
	return t, err
}
