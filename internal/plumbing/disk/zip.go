package disk

import (
	"archive/zip"
	"fmt"
	"io"
	"slices"
)

// ReadStored returns an uncompressed file of an archive, which so cannot be larger than the archive.
func ReadStored(archive *zip.Reader, name string) ([]byte, error) {
	i := slices.IndexFunc(archive.File, func(file *zip.File) bool { return file.Name == name && file.Method == zip.Store })
	if i < 0 {
		return nil, fmt.Errorf("it holds no uncompressed %s", name)
	}
	file, err := archive.File[i].Open()
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return io.ReadAll(file)
}
