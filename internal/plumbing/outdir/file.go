package outdir

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"regexp"

	"soundbite/internal/plumbing/disk"
)

// File is a single output.
type File struct {
	Path string
	// Ours matches the start of a file that the same command wrote. Any other needs Overwrite.
	Ours      *regexp.Regexp
	Overwrite bool
}

// Check reports, before the work is done, whether Write would refuse.
func (f File) Check() error {
	info, err := os.Stat(f.Path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil
	case err != nil:
		return err
	case !info.Mode().IsRegular():
		return fmt.Errorf("--out must name a regular file, and %s is not one", f.Path)
	case f.Overwrite || info.Size() == 0:
		return nil
	}
	file, err := os.Open(f.Path)
	if err != nil {
		return err
	}
	defer file.Close()
	if !f.Ours.MatchReader(bufio.NewReader(io.LimitReader(file, 1024))) {
		return fmt.Errorf("%s exists, and this command did not write it (choose another --out, or pass --overwrite)", f.Path)
	}
	return nil
}

// Write replaces the file in one step.
func (f File) Write(content func(io.Writer) error) error {
	if err := f.Check(); err != nil {
		return err
	}
	return disk.Write(f.Path, content)
}
