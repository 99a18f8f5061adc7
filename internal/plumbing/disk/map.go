package disk

import (
	"fmt"
	"os"

	"github.com/edsrzf/mmap-go"
)

// Map maps a whole file into memory, for reading.
func Map(path string) (mmap.MMap, error) {
	// Opening a named pipe would wait for ever, so look first.
	if info, err := os.Stat(path); err == nil && (!info.Mode().IsRegular() || info.Size() == 0) {
		return nil, fmt.Errorf("%s is empty or not a file", path)
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	mapped, err := mmap.Map(file, mmap.RDONLY, 0)
	if err != nil {
		return nil, fmt.Errorf("%s cannot be mapped: %w", path, err)
	}
	return mapped, nil
}
