package featurefile_test

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"codeberg.org/sbinet/npyio/npy"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"soundbite/audio"
	"soundbite/corpus"
	"soundbite/internal/part/featurefile"
	"soundbite/internal/testenv"
	"soundbite/matrix"
)

func clip(file string, start, end float64) corpus.Clip {
	return corpus.Clip{File: file, Segment: audio.Segment{Path: "/corpus/" + file, Start: start, End: end}}
}

func labelled(c corpus.Clip, speaker, label string) corpus.Clip {
	c.Speaker, c.Label = speaker, label
	return c
}

func names(width int) []string {
	columns := make([]string, width)
	for i := range columns {
		columns[i] = fmt.Sprint("f_", i)
	}
	return columns
}

// export writes f.FORMAT and index.csv into a new folder.
func export(t testing.TB, format string, options featurefile.Options, features []matrix.Dense) string {
	path := filepath.Join(t.TempDir(), "f."+format)
	w, err := featurefile.Create(path, format, names(features[0].Cols), options)
	require.NoError(t, err)
	defer w.Abort()
	var counts []int
	for i, rows := range features {
		require.NoError(t, w.Write(options.Clips[i], rows))
		counts = append(counts, rows.Rows)
	}
	require.NoFileExists(t, path)
	require.NoError(t, w.Close())
	require.NoError(t, featurefile.WriteIndex(filepath.Join(filepath.Dir(path), "index.csv"), options.Clips, counts))
	return path
}

func read(t testing.TB, path string) string {
	data, err := os.ReadFile(path)
	require.NoError(t, err)
	return string(data)
}

func TestEveryFormatReadsBackExactly(t *testing.T) {
	clips := []corpus.Clip{
		labelled(clip("a.wav", 0, 0), "01", "007"), labelled(clip("b/a.wav", 0, 0), "1", "1e3"), labelled(clip("a.flac", 0, 0), "1", ""),
		labelled(clip(`it's "白菜", 100%.wav`, 0, 0), "2", "3"),
		labelled(clip("long.wav", 0, 0), "2", "4"), labelled(clip("long.wav", 0, 1.234), "2", "4"), labelled(clip("long.wav", 0.001, 1.234), "2", "5"),
	}
	var features []matrix.Dense
	for i := range clips {
		rows := 1 + 5*(i%3)
		features = append(features, matrix.Dense{Rows: rows, Cols: 12, Data: testenv.Noise(uint64(i), 12*rows)})
	}
	copy(features[0].Data, []float32{1.234, math.MaxFloat32, math.SmallestNonzeroFloat32, 0})
	for _, format := range featurefile.Formats {
		imported, err := featurefile.Open(export(t, format, featurefile.Options{Clips: clips, Chunks: true}, features))
		require.NoError(t, err, format)
		assert.Equal(t, names(12), imported.Columns, format)
		for i, c := range slices.Backward(clips) {
			got, err := imported.Lookup(c)
			require.NoError(t, err, format)
			assert.Equal(t, features[i], got, format)
		}
	}
}

func TestTextOfTheTables(t *testing.T) {
	options := featurefile.Options{Clips: []corpus.Clip{labelled(clip("a,b.wav", 0, 0), "01", "No Food"), labelled(clip("c.wav", 1, 2.5), "1", "")}}
	features := []matrix.Dense{matrix.Vector([]float32{0.1, -2}), matrix.Vector([]float32{1e-9, 3})}
	path := export(t, "csv", options, features)
	assert.Equal(t, "file,start,end,speaker,label,f_0,f_1\n\"a,b.wav\",0,,01,No Food,0.1,-2\nc.wav,1,2.5,1,,1e-09,3\n", read(t, path))
	assert.Equal(t, "file,start,end,row,rows\n\"a,b.wav\",0,,0,1\nc.wav,1,2.5,1,1\n", read(t, filepath.Join(path, "..", "index.csv")))
	assert.Equal(t, `@relation soundbite_features

@attribute file {"a,b.wav",c.wav}
@attribute start numeric
@attribute end numeric
@attribute speaker {01,1}
@attribute f_0 numeric
@attribute f_1 numeric
@attribute label {"No Food"}

@data
"a,b.wav",0,?,01,0.1,-2,"No Food"
c.wav,1,2.5,1,1e-09,3,?
`, read(t, export(t, "arff", options, features)))
}

func TestAnotherLibraryReadsOurNpy(t *testing.T) {
	want := matrix.Dense{Rows: 3, Cols: 5, Data: testenv.Noise(1, 15)}
	file, err := os.Open(export(t, "npy", featurefile.Options{Clips: []corpus.Clip{clip("a.wav", 0, 0)}}, []matrix.Dense{want}))
	require.NoError(t, err)
	defer file.Close()
	reader, err := npy.NewReader(file)
	require.NoError(t, err)
	var got []float32
	require.NoError(t, reader.Read(&got))
	assert.Equal(t, []int{3, 5}, reader.Header.Descr.Shape)
	assert.Equal(t, want.Data, got)
	assert.Len(t, featurefile.NpyHeader(math.MaxInt64, math.MaxInt32, true), featurefile.NpyHeaderSize)
}

func TestFloat16(t *testing.T) {
	options := featurefile.Options{Clips: []corpus.Clip{clip("a.wav", 0, 0)}, Half: true}
	imported, err := featurefile.Open(export(t, "npy", options, []matrix.Dense{matrix.Vector([]float32{0.1, -65504, 1e-9})}))
	require.NoError(t, err)
	got, err := imported.Lookup(options.Clips[0])
	require.NoError(t, err)
	assert.Equal(t, []float32{0.099975586, -65504, 0}, got.Data)

	_, err = featurefile.AppendNpyValues(nil, []float32{65520}, true)
	assert.ErrorContains(t, err, "65520 does not fit in float16")
}

func TestRefusalsLeaveTheOldFile(t *testing.T) {
	folder := t.TempDir()
	path := filepath.Join(folder, "f")
	require.NoError(t, os.WriteFile(path, []byte("old"), 0o600))
	options := featurefile.Options{Clips: []corpus.Clip{clip("a.wav", 0, 0)}}

	_, err := featurefile.Create(path, "xlsx", names(1), options)
	assert.ErrorContains(t, err, "use npy, csv, arff, parquet")
	_, err = featurefile.Create(path, "csv", []string{"x", "x"}, options)
	assert.ErrorContains(t, err, `two columns would be called "x"`)
	_, err = featurefile.Create(path, "csv", names(1), featurefile.Options{Half: true})
	assert.ErrorContains(t, err, "cannot hold float16")

	w, err := featurefile.Create(path, "csv", names(1), options)
	require.NoError(t, err)
	assert.ErrorContains(t, w.Write(options.Clips[0], matrix.New(1, 2)), "it has 2 features")
	assert.ErrorContains(t, w.Write(options.Clips[0], matrix.New(2, 1)), "it has 2 rows")
	assert.ErrorContains(t, w.Write(options.Clips[0], matrix.Vector([]float32{float32(math.NaN())})), "NaN")
	w.Abort()

	entries, err := os.ReadDir(folder)
	require.NoError(t, err)
	assert.Len(t, entries, 1)
	assert.Equal(t, "old", read(t, path))
}

func BenchmarkFormats(b *testing.B) {
	const rows, width = 945, 6373
	var options featurefile.Options
	var features []matrix.Dense
	for i := range rows {
		options.Clips, features = append(options.Clips, clip(fmt.Sprint(i, ".wav"), 0, 0)), append(features, matrix.Vector(testenv.Noise(uint64(i), width)))
	}
	for _, format := range featurefile.Formats {
		path := export(b, format, options, features)
		b.Run("write/"+format, func(b *testing.B) {
			for b.Loop() {
				export(b, format, options, features)
			}
		})
		b.Run("open/"+format, func(b *testing.B) {
			for b.Loop() {
				_, err := featurefile.Open(path)
				require.NoError(b, err)
			}
		})
	}
}
