package cache

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
)

// abandonedAfter is how long a partial entry must lie unchanged before no process is taken to own it.
const abandonedAfter = time.Hour

// Usage is an amount of the cache.
type Usage struct {
	Entries int
	Bytes   int64
}

func (u Usage) String() string {
	return fmt.Sprintf("%s in %d entries", humanize.IBytes(uint64(u.Bytes)), u.Entries)
}

// Size measures all entries.
func (c Cache) Size() (Usage, error) {
	return c.count(func(string, fs.FileInfo, fs.FileInfo) (bool, error) { return true, nil })
}

// Prune removes the groups that have not been used for so long, and what killed runs left behind.
func (c Cache) Prune(unused time.Duration) (Usage, error) {
	return c.count(func(path string, group, entry fs.FileInfo) (bool, error) {
		abandoned := strings.HasSuffix(path, partialSuffix) && time.Since(entry.ModTime()) > abandonedAfter
		if !abandoned && time.Since(group.ModTime()) < unused {
			return false, nil
		}
		err := os.Remove(path)
		_ = os.Remove(filepath.Dir(path)) // succeeds once the group is empty
		return true, err
	})
}

// count sums the entries that visit accepts. Those that another process removes meanwhile are passed over.
func (c Cache) count(visit func(path string, group, entry fs.FileInfo) (bool, error)) (Usage, error) {
	var usage Usage
	var group fs.FileInfo
	err := filepath.Walk(filepath.Join(c.Dir, format), func(path string, info fs.FileInfo, err error) error {
		switch {
		case errors.Is(err, fs.ErrNotExist):
			return nil
		case err != nil || info.IsDir() || group == nil:
			group = info
			return err
		}
		counted, err := visit(path, group, info)
		if counted {
			usage = Usage{usage.Entries + 1, usage.Bytes + info.Size()}
		}
		return err
	})
	return usage, err
}
