// Package outdir guards what --out names. Results are staged and then published together; files that
// soundbite did not write are never touched, and two runs' results are never mixed.
package outdir

import (
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/gofrs/flock"
	"github.com/google/renameio/v2"

	"soundbite/internal/plumbing/checksum"
	"soundbite/internal/plumbing/disk"
)

const (
	workName   = ".soundbite"
	ledgerName = "files.json"
	// Files larger than maxHashed are known by their size alone.
	maxHashed = 16 << 20
)

// ledger says which run a folder holds, and which files are that run's.
type ledger struct {
	Version int               `json:"version"`
	Run     string            `json:"run"`
	Files   map[string]string `json:"files"`
}

// Dir is an output folder that this process has locked.
type Dir struct {
	path, run, stage string
	overwrite        bool
	// created says that the folder did not exist before.
	created bool
	lock    *flock.Flock
}

// Work returns a path in the hidden folder where unfinished work survives a kill.
func Work(dir string, parts ...string) string {
	return filepath.Join(dir, workName, filepath.Join(parts...))
}

// Open locks a folder for the run with the given identity, and checks early that it can take the files named.
// Without overwrite, it refuses a folder that holds another run.
func Open(path, run string, overwrite bool, names ...string) (*Dir, error) {
	if path == "" {
		return nil, errors.New("--out must name a folder")
	}
	d := &Dir{path: path, run: run, stage: Work(path, "stage"), overwrite: overwrite, created: !disk.Exists(path), lock: disk.NewLock(Work(path, "lock"))}
	if err := os.MkdirAll(Work(path), 0o777); err != nil {
		return nil, fmt.Errorf("--out must name a folder that can be written: %w", err)
	}
	if locked, err := d.lock.TryLock(); err != nil {
		d.stage += "-" + rand.Text() // there are no locks here, so another run may be staging too
	} else if !locked {
		return nil, fmt.Errorf("another soundbite is writing to %s (wait for it, or choose another --out)", path)
	}
	_, err := d.replaceable(names)
	if err == nil {
		err = errors.Join(os.RemoveAll(d.Stage()), os.Mkdir(d.Stage(), 0o777))
	}
	if err != nil {
		d.Close()
		return nil, err
	}
	return d, nil
}

// Stage is the folder in which to write the results.
func (d *Dir) Stage() string { return d.stage }

// replaceable returns the files of the folder's earlier run, if they may go and the new names are free.
func (d *Dir) replaceable(names []string) (earlier []string, err error) {
	var old ledger
	if data, err := os.ReadFile(Work(d.path, ledgerName)); err == nil {
		_ = json.Unmarshal(data, &old) // without a ledger, every file is someone else's
	}
	for _, name := range slices.Sorted(maps.Keys(old.Files)) {
		path := filepath.Join(d.path, name)
		switch now, err := fingerprint(path); {
		case err != nil || !filepath.IsLocal(name):
			continue
		case !d.overwrite && old.Run != d.run:
			return nil, fmt.Errorf("%s holds the results of a run with other settings (choose another --out, or pass --overwrite)", d.path)
		case !d.overwrite && now != old.Files[name]:
			return nil, fmt.Errorf("%s has changed since soundbite wrote it (move it away, or pass --overwrite)", path)
		}
		earlier = append(earlier, name)
	}
	for _, name := range names {
		path := filepath.Join(d.path, name)
		if _, err := os.Lstat(path); !errors.Is(err, fs.ErrNotExist) && !slices.Contains(earlier, name) {
			return nil, fmt.Errorf("%s is in the way, and soundbite did not write it (move it, or choose another --out)", path)
		}
	}
	return earlier, nil
}

func fingerprint(path string) (string, error) {
	info, err := os.Lstat(path)
	switch {
	case err != nil:
		return "", err
	case !info.Mode().IsRegular():
		return "", fs.ErrInvalid
	case info.Size() > maxHashed:
		return fmt.Sprint(info.Size()), nil
	}
	data, err := os.ReadFile(path)
	return checksum.Bytes(data), err
}

// Publish replaces the earlier run's files with the staged ones. The file named last goes first and
// comes last, so that it only ever stands beside a whole run.
func (d *Dir) Publish(last string) error {
	if !d.lock.Locked() {
		// Making a folder is atomic on any file system. A kill leaves it behind, so it is held only this long.
		turn := Work(d.path, "publishing")
		if err := os.Mkdir(turn, 0o777); err != nil {
			return fmt.Errorf("another soundbite is writing to %s (if none is, delete %s): %w", d.path, turn, err)
		}
		defer os.Remove(turn)
	}
	staged, err := d.staged()
	if err != nil {
		return err
	}
	names := slices.DeleteFunc(slices.Sorted(maps.Keys(staged)), func(name string) bool { return name == last })
	names = append(names, last)
	earlier, err := d.replaceable(names)
	if err != nil {
		return err
	}
	for _, name := range slices.Insert(earlier, 0, last) {
		if err := d.remove(name); err != nil {
			return err
		}
	}
	// The ledger comes before its files, so that those of a killed run are known as ours.
	if err := d.record(staged); err != nil {
		return err
	}
	for _, name := range names {
		path := filepath.Join(d.path, name)
		if err := disk.MakeParent(path); err != nil {
			return err
		}
		if err := os.Rename(filepath.Join(d.Stage(), name), path); err != nil {
			return err
		}
	}
	return nil
}

// staged returns the fingerprint of each staged file.
func (d *Dir) staged() (map[string]string, error) {
	files := map[string]string{}
	err := fs.WalkDir(os.DirFS(d.Stage()), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			files[name], err = fingerprint(filepath.Join(d.Stage(), name))
		}
		return err
	})
	return files, err
}

func (d *Dir) record(files map[string]string) error {
	data, err := json.Marshal(ledger{Version: 1, Run: d.run, Files: files})
	if err != nil {
		return err
	}
	return renameio.WriteFile(Work(d.path, ledgerName), data, 0o666, renameio.WithTempDir(d.Stage()))
}

// remove deletes a file and the folders that it leaves empty. No link leads it outside.
func (d *Dir) remove(name string) error {
	root, err := os.OpenRoot(d.path)
	if err != nil {
		return err
	}
	defer root.Close()
	if err := root.Remove(name); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	for parent := filepath.Dir(name); parent != "."; parent = filepath.Dir(parent) {
		if info, err := root.Lstat(parent); err != nil || !info.IsDir() || root.Remove(parent) != nil {
			break
		}
	}
	return nil
}

// Close unlocks the folder. A run that kept nothing leaves no trace.
func (d *Dir) Close() {
	_ = os.RemoveAll(d.Stage())
	kept, _ := os.ReadDir(Work(d.path))
	if len(kept) == 1 {
		_ = os.Remove(d.lock.Path())
	}
	_ = d.lock.Close() // NFS keeps a removed file in its folder until it is closed
	if os.Remove(Work(d.path)) == nil && d.created {
		_ = os.Remove(d.path)
	}
}
