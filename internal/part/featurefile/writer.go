package featurefile

import (
	"bufio"
	"errors"
	"fmt"
	"strings"

	"github.com/google/renameio/v2"

	"soundbite/corpus"
	"soundbite/internal/plumbing/disk"
	"soundbite/matrix"
)

// Formats lists the formats, each of which is also its files' extension.
var Formats = []string{"npy", "csv", "arff", "parquet"}

// Options describe what a [Writer] will be given.
type Options struct {
	// Clips holds every clip that may be written. Every format but npy needs it, to declare its columns.
	Clips []corpus.Clip
	// Chunks lets a clip have any number of rows in a table, which a chunk column then counts from 0.
	Chunks bool
	// Half stores float16. Only npy has it.
	Half bool
}

// An encoder writes one format.
type encoder interface {
	write(clip corpus.Clip, rows matrix.Dense) error
	finish() error
}

// Writer streams clips to a file that appears, whole, on Close. It is not safe for concurrent use.
type Writer struct {
	path    string
	width   int
	oneRow  bool
	file    *renameio.PendingFile
	out     *bufio.Writer
	encoder encoder
}

// Create starts a file in one of the [Formats], with a name for each feature.
func Create(path, format string, columns []string, options Options) (*Writer, error) {
	if options.Half && format != "npy" {
		return nil, fmt.Errorf("%s files cannot hold float16 (use --format npy, or leave out --dtype)", format)
	}
	keys := keysFor(options)
	if format != "npy" {
		if err := keys.check(columns); err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
	}
	file, err := disk.Begin(path)
	if err != nil {
		return nil, err
	}
	w := &Writer{path: path, width: len(columns), oneRow: format != "npy" && !options.Chunks, file: file, out: bufio.NewWriterSize(file, 1<<20)}
	switch format {
	case "npy":
		w.encoder, err = newNpyEncoder(w.out, file, len(columns), options.Half)
	case "csv":
		w.encoder, err = newCSVEncoder(w.out, keys, columns)
	case "arff":
		w.encoder = newARFFEncoder(w.out, keys, columns)
	case "parquet":
		w.encoder = newParquetEncoder(w.out, keys, columns)
	default:
		err = fmt.Errorf("%q is not a format (use %s)", format, strings.Join(Formats, ", "))
	}
	if err != nil {
		w.Abort()
		return nil, err
	}
	return w, nil
}

// Write adds a clip's rows.
func (w *Writer) Write(clip corpus.Clip, rows matrix.Dense) (err error) {
	switch {
	case rows.Rows > 0 && rows.Cols != w.width:
		err = fmt.Errorf("it has %d features, and the file has %d", rows.Cols, w.width)
	case w.oneRow && rows.Rows != 1:
		err = fmt.Errorf("it has %d rows, and the file has no chunk column", rows.Rows)
	case !rows.Finite():
		err = errNotFinite
	default:
		err = w.encoder.write(clip, rows)
	}
	if err != nil {
		return fmt.Errorf("cannot write %s to %s: %w", clip.File, w.path, err)
	}
	return nil
}

var errNotFinite = errors.New("a feature is NaN or infinite")

// Close puts the file in its place. If that fails, whatever was there stays.
func (w *Writer) Close() error {
	defer w.Abort()
	for _, step := range []func() error{w.encoder.finish, w.out.Flush, w.file.CloseAtomicallyReplace} {
		if err := step(); err != nil {
			return fmt.Errorf("cannot write %s: %w", w.path, err)
		}
	}
	return nil
}

// Abort removes the unfinished file. After Close it does nothing, so it can be deferred.
func (w *Writer) Abort() { _ = w.file.Cleanup() }
