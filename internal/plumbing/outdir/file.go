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

// Record is Write for content that cannot be made again, such as the rows of a live stream. Each write
// reaches the file at once, so it stays however the program ends. An old file stays until the first.
func (f File) Record(content func(io.Writer) error) error {
	if err := f.Check(); err != nil {
		return err
	}
	out := recording{path: f.Path}
	err := content(&out)
	if err == nil {
		_, err = out.Write(nil) // Empty content replaces the old file too.
	}
	if out.file != nil {
		err = errors.Join(err, out.file.Close())
	}
	return err
}

// A recording makes its file at the first write.
type recording struct {
	path string
	file *os.File
}

func (r *recording) Write(data []byte) (n int, err error) {
	if r.file == nil {
		if err := disk.MakeParent(r.path); err != nil {
			return 0, err
		}
		if r.file, err = os.Create(r.path); err != nil {
			return 0, err
		}
	}
	return r.file.Write(data)
}
