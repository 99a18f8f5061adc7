package featurefile_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"soundbite/audio"
	"soundbite/corpus"
	"soundbite/internal/part/featurefile"
	"soundbite/internal/testenv"
	"soundbite/matrix"
)

func save(t testing.TB, name, text string) string {
	path := filepath.Join(t.TempDir(), name)
	require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
	return path
}

func lookup(path string, clips ...corpus.Clip) ([]float32, error) {
	imported, err := featurefile.Open(path)
	if err != nil {
		return nil, err
	}
	var values []float32
	for _, c := range clips {
		rows, err := imported.Lookup(c)
		if err != nil {
			return nil, err
		}
		values = append(values, rows.Data...)
	}
	return values, nil
}

const smileARFF = `@relation openSMILE_features
@attribute name string
@attribute frameTime numeric
@attribute pitch numeric
@attribute energy numeric
@attribute class numeric
@attribute mood {0,1}
@attribute arousal numeric
@data
'b',0.000000,3.000000e+00,-4.500000e+00,1,1,?
'a',0.000000,1.000000e+00,2.500000e-01,unknown,0,?
`

func TestOtherProgramsTables(t *testing.T) {
	for _, path := range []string{
		"testdata/numbered.csv", "testdata/indexed.csv", "testdata/indexed.parquet", "testdata/double.npy",
		save(t, "pandas.csv", ",pitch,energy\nb,3,-4.5\na,1,0.25\n"),
		save(t, "r.csv", `"","X","...1","file","pitch","energy","y"`+"\n1,1,1,b,3,-4.5,0\n2,2,2,a,1,0.25,1\n"),
		save(t, "smile.arff", smileARFF),
		save(t, "smile.csv", "name;frameTime;pitch;energy;class\n'b.wav';0.000000;3.000000e+00;-4.500000e+00;1\n'a.wav';0.000000;1.000000e+00;2.500000e-01;0\n"),
		save(t, "excel.csv", "\ufeffFeatures;;\r\n\r\nID;File Name;Subject ID;pitch;energy\r\n1;C:\\wav\\b.wav;7;3;-4,5\r\n2;C:\\wav\\a.wav;8;1;0,25\r\n;;;;\r\n"),
		save(t, "rerun.tsv", "path\tlabel_idx\ttrue_label\tfold\tpitch\tenergy\nb\t0\t0\t0\t3\t-4.5\na\t1\t1\t1\t1\t.25\nb\t0\t0\t0\t3\t-4.5\n"),
	} {
		got, err := lookup(path, clip("audio/a.flac", 0, 0), clip("audio/b.flac", 0, 0))
		require.NoError(t, err, path)
		assert.Equal(t, []float32{1, 0.25, 3, -4.5}, got, path)
	}
}

func TestTimedeltasAreSeconds(t *testing.T) {
	for _, path := range []string{"testdata/indexed.csv", "testdata/indexed.parquet"} {
		got, err := lookup(path, clip("b.wav", 0, 2.25))
		require.NoError(t, err, path)
		assert.Equal(t, []float32{3, -4.5}, got)
	}
}

func TestParquetLogicalTypes(t *testing.T) {
	got, err := lookup("testdata/logical.parquet", clip("a.wav", 0, 0), clip("b.wav", 0, 0))
	require.NoError(t, err)
	assert.Equal(t, []float32{1.25, 3e9, 1 << 63, -0.5, 1, 1}, got)
}

func TestBookkeepingIsNoFeatureUnderAnyName(t *testing.T) {
	text := "file,Nr. im Korpus,outcome,rating,words\n"
	var byClass, byRating, unrelated []corpus.Clip
	for i := range 20 {
		text += fmt.Sprintf("%d.wav,%d,%d,%d.5,%d\n", i, 3*i, i/10, i, i%7)
		c := clip(fmt.Sprint(i, ".wav"), 0, 0)
		byClass, byRating = append(byClass, labelled(c, "", []string{"ill", "well"}[i/10])), append(byRating, labelled(c, "", fmt.Sprint(i, ".5")))
		unrelated = append(unrelated, labelled(c, "", []string{"ill", "well"}[i%2]))
	}
	imported, err := featurefile.Open(save(t, "f.csv", text))
	require.NoError(t, err)
	assert.Equal(t, []string{"Nr. im Korpus"}, imported.Ignored)
	assert.ErrorContains(t, imported.CheckForLabel(byClass), "column outcome is the label")
	assert.ErrorContains(t, imported.CheckForLabel(byRating), "column rating is the label")
	assert.NoError(t, imported.CheckForLabel(unrelated))
}

func TestChannelsTellRowsApart(t *testing.T) {
	left, right := clip("a.wav", 0, 0), clip("a.wav", 0, 0)
	left.Channel, right.Channel = audio.ChannelAt(0), audio.ChannelAt(1)
	for _, format := range featurefile.Formats {
		path := export(t, format, featurefile.Options{Clips: []corpus.Clip{left, right}}, []matrix.Dense{matrix.Vector([]float32{1}), matrix.Vector([]float32{2})})
		got, err := lookup(path, right, left)
		require.NoError(t, err, format)
		assert.Equal(t, []float32{2, 1}, got, format)
	}
	_, err := lookup(save(t, "f.csv", "file,x\na.wav,1\n"), right)
	assert.ErrorContains(t, err, "of another channel")
}

func TestRealCompareHeader(t *testing.T) {
	header := read(t, testenv.Data(t, "arff", "compare-header.arff"))
	imported, err := featurefile.Open(save(t, "f.arff", header+"\n'a.wav',"+strings.Repeat("-1.234567e-01,", 6373)+"3\n"))
	require.NoError(t, err)
	assert.Len(t, imported.Columns, 6373)
	assert.Equal(t, []string{"class"}, imported.Ignored)
}

func TestSegmentsAndFrames(t *testing.T) {
	path := save(t, "f.csv", "file,start,end,x\na,2,4,2\na,0,2,1\na,4,6.004,3\nb,1,2,4\n")
	for want, c := range map[float32]corpus.Clip{1: clip("a", 0, 2), 2: clip("a", 2, 4), 3: clip("a", 4, 6), 4: clip("b", 1, 0)} {
		got, err := lookup(path, c)
		require.NoError(t, err)
		assert.Equal(t, []float32{want}, got)
	}
	got, err := lookup(path, clip("a", 0, 0), clip("a", 2, 6))
	require.NoError(t, err)
	assert.Equal(t, []float32{1, 2, 3, 2, 3}, got)
	for _, c := range []corpus.Clip{clip("a", 0, 1), clip("a", 1, 4), clip("a", 0, 3), clip("b", 0, 0)} {
		_, err := lookup(path, c)
		assert.ErrorContains(t, err, "has no row for "+c.File+" from")
	}

	got, err = lookup(save(t, "f.csv", "name;frameTime;x\n'a';0.02;3\n'a';0.00;1\n'a';0.01;2\n"), clip("a.wav", 0, 0))
	require.NoError(t, err)
	assert.Equal(t, []float32{1, 2, 3}, got)
}

func TestFaultsAreNamed(t *testing.T) {
	for text, want := range map[string]string{
		"file,x\nb.wav,1\n":                    "has no row for p/a.wav; its names are like b.wav",
		"file,x\nr/a.wav,1\ns/a.wav,2\n":       "p/a.wav could be r/a.wav or s/a.wav",
		"file,x\na.wav,1\n":                    "a.wav could be /corpus/p/a.wav or /corpus/q/a.wav",
		"file,x\np/a.wav,1\np/a.wav,2\n":       "f.csv:3: p/a.wav has other features on line 2",
		"file,x,y\np/a.wav,1,nan\n":            "f.csv:2: y of p/a.wav is missing or not a finite number",
		"file,x\np/a.wav,1e99\n":               "f.csv:2: x of p/a.wav is missing",
		"file,x\np/a.wav,1\nq/a.wav,\n":        "f.csv:3: x of q/a.wav is missing",
		"file,x\np/a.wav,#DIV/0!\nq/a.wav,1":   "f.csv:2: x of p/a.wav is missing",
		"file;x\np/a.wav;1,234\n":              "may be a decimal or thousands",
		"file,speaker,label\np/a.wav,1,2\n":    "no column of numbers",
		"p/a.wav,1,2\n":                        "has no header",
		"x,y\n1,2\n":                           "names the audio files",
		"file,x\n":                             "has no rows",
		"file,start,end,x\np/a.wav,soon,1,1\n": `f.csv:2: "soon" in column start`,
	} {
		_, err := lookup(save(t, "f.csv", text), clip("p/a.wav", 0, 0), clip("q/a.wav", 0, 0))
		assert.ErrorContains(t, err, want, text)
	}
	_, err := lookup(save(t, "f.csv", "file,x\na.wav,1\n"), clip("a.wav", 3, 5))
	assert.ErrorContains(t, err, "from 3 s to 5 s")
}

func TestACorpusColumnIsNeverAFeature(t *testing.T) {
	path := save(t, "f.csv", "file,Arousal,x\na.wav,0.5,1\n")
	c := clip("a.wav", 0, 0)
	c.Columns = map[string]string{"arousal": "0.5"}
	_, err := lookup(path, c)
	require.ErrorContains(t, err, "Arousal is also a column of the corpus")

	imported, err := featurefile.Open(path, "arousal")
	require.NoError(t, err)
	got, err := imported.Lookup(c)
	require.NoError(t, err)
	assert.Equal(t, []float32{1}, got.Data)
	assert.Equal(t, []string{"Arousal"}, imported.Ignored)
}

func TestNpyFaultsAreNamed(t *testing.T) {
	whole := read(t, "testdata/double.npy")
	for want, files := range map[string][2]string{
		"cut short":              {whole[:len(whole)-1], "file,row,rows\na.wav,0,1\n"},
		"ascontiguousarray":      {strings.Replace(whole, "False", "True ", 1), "file,row,rows\na.wav,0,1\n"},
		"within the 2 rows":      {whole, "file,row,rows\na.wav,1,2\n"},
		"columns row and rows":   {whole, "file\na.wav\nb.wav\n"},
		"no index.csv beside it": {whole, ""},
	} {
		path := save(t, "f.npy", files[0])
		if files[1] != "" {
			require.NoError(t, os.WriteFile(filepath.Join(path, "..", "index.csv"), []byte(files[1]), 0o600))
		}
		_, err := featurefile.Open(path)
		assert.ErrorContains(t, err, want)
	}
}

// importDamaged replaces a valid file, and checks that what still imports is finite.
func importDamaged(t *testing.T, path string, data []byte) {
	require.NoError(t, os.WriteFile(path, data, 0o600))
	values, _ := lookup(path, clip("a.wav", 0, 0))
	require.True(t, matrix.Vector(values).Finite())
}

func smallExport(t testing.TB, format string) string {
	return export(t, format, featurefile.Options{Clips: []corpus.Clip{labelled(clip("a.wav", 0, 0), "s", "l")}, Chunks: true}, []matrix.Dense{matrix.New(2, 3)})
}

func TestDamagedFiles(t *testing.T) {
	for _, format := range featurefile.Formats {
		path := smallExport(t, format)
		testenv.Mutate(t, []byte(read(t, path)), 500, func(data []byte) { importDamaged(t, path, data) })
	}
}

func TestParquetSizesAreCheckedBeforeTheyAreAllocated(t *testing.T) {
	const hugeSchema = "\x15\x02\x19\xfc\xff\xff\xff\xff\x07"
	_, err := featurefile.Open(save(t, "f.parquet", "PAR1"+hugeSchema+"\x09\x00\x00\x00PAR1"))
	assert.ErrorContains(t, err, "a list is longer than the file")

	const firstPageSize, huge = 7, "\xfe\xff\xff\xff\x0f"
	whole := read(t, "testdata/indexed.parquet")
	_, err = featurefile.Open(save(t, "f.parquet", whole[:firstPageSize]+huge+whole[firstPageSize+1:]))
	assert.ErrorContains(t, err, "a page is larger than 256 MiB")
}

func FuzzNpy(f *testing.F) {
	path := smallExport(f, "npy")
	f.Add([]byte(read(f, path)))
	f.Fuzz(func(t *testing.T, data []byte) { importDamaged(t, path, data) })
}

func TestAWholeFilesFeaturesAreNotThoseOfItsFirstPart(t *testing.T) {
	recording := filepath.Join("..", "..", "..", "examples", "eating", "audio", "voice1_Apple_1.flac")
	seconds, err := audio.Duration(t.Context(), recording)
	require.NoError(t, err)
	path := save(t, "t.csv", "file,pitch\nvoice1_Apple_1,3\n")
	upTo := func(end float64) corpus.Clip {
		return corpus.Clip{File: recording, Segment: audio.Segment{Path: recording, End: end}}
	}
	got, err := lookup(path, upTo(seconds-0.01))
	require.NoError(t, err)
	assert.Equal(t, []float32{3}, got)
	_, err = lookup(path, upTo(seconds/2))
	assert.ErrorContains(t, err, "give the table the corpus's start and end columns")
}
