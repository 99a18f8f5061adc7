// Package disk holds what packages share in dealing with files: replacing one in a single step, and
// taking turns at making one.
package disk

import (
	"bufio"
	"io"
	"os"
	"path/filepath"

	"github.com/google/renameio/v2"
)

// Exists reports whether there is a file or a folder at path.
func Exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// IsFolder reports whether path is a folder, or a link to one.
func IsFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

// MakeParent makes the folder that path lies in.
func MakeParent(path string) error { return os.MkdirAll(filepath.Dir(path), 0o777) }

// Begin starts a file that is to replace path. It lies beside path until then, since it may not fit
// in the temporary folder.
func Begin(path string) (*renameio.PendingFile, error) {
	if err := MakeParent(path); err != nil {
		return nil, err
	}
	return renameio.NewPendingFile(path, renameio.WithTempDir(filepath.Dir(path)), renameio.WithPermissions(0o666))
}

// Write replaces a file, whole, with what content writes. After a failure the old one stays.
func Write(path string, content func(io.Writer) error) error {
	pending, err := Begin(path)
	if err != nil {
		return err
	}
	defer pending.Cleanup() //nolint:errcheck // nothing is left to clean after success
	buffered := bufio.NewWriter(pending)
	if err := content(buffered); err != nil {
		return err
	}
	if err := buffered.Flush(); err != nil {
		return err
	}
	return pending.CloseAtomicallyReplace()
}

// WriteBytes is Write for content that is already in memory.
func WriteBytes(path string, content []byte) error {
	return Write(path, func(w io.Writer) error {
		_, err := w.Write(content)
		return err
	})
}
