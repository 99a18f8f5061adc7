package experiment

import (
	"bytes"
	"encoding/gob"
	"os"
	"path/filepath"

	"soundbite/internal/plumbing/checksum"
	"soundbite/internal/plumbing/disk"
)

// archive is a folder that keeps each finished system's results, behind a line with their checksum. "" keeps nothing.
type archive string

func (a archive) keep(key string, result systemResult) error {
	if a == "" {
		return nil
	}
	var data bytes.Buffer
	if err := gob.NewEncoder(&data).Encode(result); err != nil {
		return err
	}
	file := append([]byte(checksum.Bytes(data.Bytes())+"\n"), data.Bytes()...)
	return disk.WriteBytes(filepath.Join(string(a), key), file)
}

// recall takes a damaged file for a missing one.
func (a archive) recall(key string) (result systemResult, found bool) {
	file, err := os.ReadFile(filepath.Join(string(a), key))
	sum, data, _ := bytes.Cut(file, []byte("\n"))
	if a == "" || err != nil || string(sum) != checksum.Bytes(data) {
		return result, false
	}
	err = gob.NewDecoder(bytes.NewReader(data)).Decode(&result)
	return result, err == nil
}
