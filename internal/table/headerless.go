package table

import (
	"bytes"
	"fmt"
)

// ParsePairs reads a table of two columns that has no header, and whose file names may lack the
// extension by which [Parse] would know them.
func ParsePairs(path string, data []byte) (*Table, error) {
	text, err := decode(path, bytes.NewReader(data), int64(len(data)))
	if err != nil {
		return nil, err
	}
	for _, separator := range []byte("\t;,| ") {
		if body := (scanner{text, 1, separator}); len(body.peek()) == 2 {
			return &Table{Path: path, Columns: make([]string, 2), body: body}, nil
		}
	}
	return nil, fmt.Errorf("%s: the first row does not have two cells", path)
}
