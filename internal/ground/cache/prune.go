package cache

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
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

func (u *Usage) add(entry fs.FileInfo) { u.Entries, u.Bytes = u.Entries+1, u.Bytes+entry.Size() }

// Size measures all entries.
func (c Cache) Size() (usage Usage, err error) {
	err = c.eachGroup(func(_ fs.FileInfo, entries []fs.FileInfo) error {
		for _, entry := range entries {
			usage.add(entry)
		}
		return nil
	})
	return usage, err
}

// Prune removes the groups that have not been used for so long, and what killed runs left behind.
func (c Cache) Prune(unused time.Duration) (removed Usage, err error) {
	err = c.eachGroup(func(group fs.FileInfo, entries []fs.FileInfo) error {
		stale := time.Since(group.ModTime()) >= unused
		for _, entry := range entries {
			abandoned := strings.HasSuffix(entry.Name(), partialSuffix) && time.Since(entry.ModTime()) > abandonedAfter
			if !stale && !abandoned {
				continue
			}
			if err := os.Remove(c.path(group.Name(), entry.Name())); err != nil && !errors.Is(err, fs.ErrNotExist) {
				return err
			}
			removed.add(entry)
		}
		if stale {
			_ = os.Remove(c.path(group.Name(), "")) // another process may have begun to fill it again
		}
		return nil
	})
	return removed, err
}

func (c Cache) eachGroup(visit func(group fs.FileInfo, entries []fs.FileInfo) error) error {
	groups, err := list(c.path("", ""), fs.ModeDir)
	if err != nil {
		return err
	}
	for _, group := range groups {
		entries, err := list(c.path(group.Name(), ""), 0)
		if err != nil {
			return err
		}
		if err := visit(group, entries); err != nil {
			return err
		}
	}
	return nil
}

// list describes a folder's entries of one type, passing over what another process removes meanwhile.
func list(dir string, kind fs.FileMode) (found []fs.FileInfo, err error) {
	entries, err := os.ReadDir(dir)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	for _, entry := range entries {
		if info, gone := entry.Info(); gone == nil && entry.Type() == kind {
			found = append(found, info)
		}
	}
	return found, err
}
