package featurefile

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"

	"github.com/x448/float16"

	"soundbite/internal/format/table"
	"soundbite/matrix"
)

// array is an npy file. It may be larger than memory, so rows are read when they are asked for.
type array struct {
	path                  string
	offset                int64
	rows, width, itemSize int
}

var npyText = regexp.MustCompile(`^\{'descr': '<f([248])', 'fortran_order': False, 'shape': \((\d{1,12}), ([1-9]\d{0,6})\),? ?\}`)

func openArray(path string) (array, error) {
	file, err := os.Open(path)
	if err != nil {
		return array{}, err
	}
	defer file.Close()
	head := make([]byte, NpyHeaderSize)
	if _, err := io.ReadAtLeast(file, head, 10); err != nil || !strings.HasPrefix(string(head), npyMagic+"\x01") {
		return array{}, fmt.Errorf("%s is not an npy file (write it with numpy.save)", path)
	}
	parts := npyText.FindSubmatch(head[10:])
	if parts == nil {
		return array{}, fmt.Errorf("%s does not hold rows of floats (save numpy.ascontiguousarray(x, 'float32'), with x in two dimensions)", path)
	}
	a := array{path: path, offset: 10 + int64(little.Uint16(head[8:]))}
	for i, size := range []*int{&a.itemSize, &a.rows, &a.width} {
		*size, _ = strconv.Atoi(string(parts[i+1])) // The pattern admits only small numbers.
	}
	size, err := file.Seek(0, io.SeekEnd)
	if err != nil {
		return array{}, err
	}
	if (size-a.offset)/int64(a.width*a.itemSize) < int64(max(a.rows, 1)) {
		return array{}, fmt.Errorf("%s is empty or cut short: its header promises %d rows of %d (copy it again)", path, a.rows, a.width)
	}
	return a, nil
}

func (a array) read(first, count int) (matrix.Dense, error) {
	file, err := os.Open(a.path)
	if err != nil {
		return matrix.Dense{}, err
	}
	defer file.Close()
	data := make([]byte, count*a.width*a.itemSize)
	if _, err := file.ReadAt(data, a.offset+int64(first*a.width*a.itemSize)); err != nil {
		return matrix.Dense{}, fmt.Errorf("%s: %w", a.path, err)
	}
	rows := matrix.New(count, a.width)
	for i := range rows.Data {
		switch a.itemSize {
		case 2:
			rows.Data[i] = float16.Frombits(little.Uint16(data[2*i:])).Float32()
		case 4:
			rows.Data[i] = math.Float32frombits(little.Uint32(data[4*i:]))
		default:
			rows.Data[i] = float32(math.Float64frombits(little.Uint64(data[8*i:])))
		}
	}
	return rows, nil
}

func readNpy(path string) (*Table, error) {
	a, err := openArray(path)
	if err != nil {
		return nil, err
	}
	stem := strings.TrimSuffix(path, filepath.Ext(path))
	index, err := readIndex(stem)
	if err != nil {
		return nil, err
	}
	t, err := newTable(index)
	if err != nil {
		return nil, err
	}
	t.Files = []string{path, index.Path}
	for i := range a.width {
		t.Columns = append(t.Columns, fmt.Sprintf("%s_%d", filepath.Base(stem), i))
	}
	firstColumn, countColumn := index.Column("row"), index.Column("rows")
	for row, err := range index.Rows() {
		if err != nil {
			return nil, err
		}
		first, firstErr := strconv.Atoi(row.Cell(firstColumn))
		count, countErr := strconv.Atoi(row.Cell(countColumn))
		if firstErr != nil || countErr != nil || first < 0 || count < 0 || count > a.rows-first {
			return nil, fmt.Errorf("%s: the columns row and rows must locate the clip within the %d rows of %s (use the index that was written with it)",
				index.Origin(row), a.rows, path)
		}
		if count == 0 {
			continue
		}
		if err := t.add(index, row, func() (matrix.Dense, error) { return a.read(first, count) }); err != nil {
			return nil, err
		}
	}
	return t, t.finish()
}

func readIndex(stem string) (*table.Table, error) {
	for _, path := range []string{stem + ".index.csv", filepath.Join(filepath.Dir(stem), "index.csv")} {
		if index, err := table.Read(path); !errors.Is(err, fs.ErrNotExist) {
			return index, err
		}
	}
	return nil, fmt.Errorf("%s.npy has no index.csv beside it to name its rows (write one with the columns file,row,rows)", stem)
}
