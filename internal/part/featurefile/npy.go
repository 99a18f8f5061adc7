package featurefile

import (
	"bufio"
	"encoding/binary"
	"fmt"
	"io"
	"slices"
	"strconv"

	"github.com/x448/float16"

	"soundbite/corpus"
	"soundbite/internal/format/table"
	"soundbite/internal/plumbing/disk"
	"soundbite/matrix"
)

// NpyHeaderSize is the length of every header that [NpyHeader] returns, so one can replace another.
const NpyHeaderSize = 128

const npyMagic = "\x93NUMPY"

var little = binary.LittleEndian

// NpyHeader returns the start of an npy file of float32, or float16 if half is set.
func NpyHeader(rows, width int, half bool) []byte {
	descr := "<f4"
	if half {
		descr = "<f2"
	}
	const textSize = NpyHeaderSize - len(npyMagic) - 4
	text := fmt.Sprintf("{'descr': '%s', 'fortran_order': False, 'shape': (%d, %d), }", descr, rows, width)
	return fmt.Appendf(little.AppendUint16([]byte(npyMagic+"\x01\x00"), uint16(textSize)), "%-*s\n", textSize-1, text)
}

// AppendNpyValues appends values as an npy file holds them. One too large for float16 is an error.
func AppendNpyValues(dst []byte, values []float32, half bool) ([]byte, error) {
	if !half {
		return append(dst, matrix.Vector(values).Bytes()...), nil
	}
	dst = slices.Grow(dst, 2*len(values))
	for _, value := range values {
		small := float16.Fromfloat32(value)
		if !small.IsFinite() {
			return nil, fmt.Errorf("the value %g does not fit in float16, which ends at 65504 (leave out --dtype float16)", value)
		}
		dst = little.AppendUint16(dst, small.Bits())
	}
	return dst, nil
}

type npyEncoder struct {
	out         *bufio.Writer
	file        io.WriterAt
	rows, width int
	half        bool
}

func newNpyEncoder(out *bufio.Writer, file io.WriterAt, width int, half bool) (*npyEncoder, error) {
	_, err := out.Write(NpyHeader(0, width, half))
	return &npyEncoder{out: out, file: file, width: width, half: half}, err
}

func (e *npyEncoder) write(_ corpus.Clip, rows matrix.Dense) error {
	for i := range rows.Rows {
		data, err := AppendNpyValues(e.out.AvailableBuffer(), rows.Row(i), e.half)
		if err != nil {
			return err
		}
		if _, err := e.out.Write(data); err != nil {
			return err
		}
	}
	e.rows += rows.Rows
	return nil
}

func (e *npyEncoder) finish() error {
	if err := e.out.Flush(); err != nil {
		return err
	}
	_, err := e.file.WriteAt(NpyHeader(e.rows, e.width, e.half), 0)
	return err
}

// WriteIndex writes the table that locates each clip in an npy file, where clips[i] has the next rows[i] rows.
func WriteIndex(path string, clips []corpus.Clip, rows []int) error {
	lines, first := make([][]string, len(clips)), 0
	for i, clip := range clips {
		lines[i] = []string{clip.File, table.FormatSeconds(clip.Start), table.FormatEnd(clip.End), strconv.Itoa(first), strconv.Itoa(rows[i])}
		first += rows[i]
	}
	header, lines := corpus.WithChannels(clips, []string{"file", "start", "end", "row", "rows"}, lines)
	return disk.Write(path, func(w io.Writer) error {
		return table.Write(w, header, lines)
	})
}
