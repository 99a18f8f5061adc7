package arff_test

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"soundbite/internal/format/arff"
	"soundbite/internal/testenv"
)

const awkward = `% a comment
@RELATION 'a relation'
@attribute name string
@attribute 'loudness (dB)' REAL % another
@attribute class {'No Food', 'a,b', "it's", '?'}
@attribute emotion unknown
@data
'it\'s 100%.wav', 1.5, 'No Food', unknown
?,?,?,?
C:\audio\x.wav	-2e3	'?'	''
{0 b.wav, 2 'a,b'}
{}, {2.5}
'C:\data\y.wav',0,"it's",x,{1}
`

// readAll returns each row's texts, with nil for a missing value.
func readAll(data []byte) (arff.Header, [][]any, error) {
	reader, err := arff.NewReader("t.arff", bytes.NewReader(data))
	if err != nil {
		return arff.Header{}, nil, err
	}
	var rows [][]any
	for row, err := range reader.Rows() {
		if err != nil {
			return reader.Header, rows, err
		}
		cells := make([]any, len(row.Values))
		for i, value := range row.Values {
			if !value.Missing {
				cells[i] = value.Text
			}
		}
		rows = append(rows, cells)
	}
	return reader.Header, rows, nil
}

func requireRoundTrip(t require.TestingT, header arff.Header, rows [][]any) {
	var text bytes.Buffer
	writer := arff.NewWriter(&text, header)
	for _, row := range rows {
		require.NoError(t, writer.Write(row...))
	}
	require.NoError(t, writer.Flush())
	headerAgain, rowsAgain, err := readAll(text.Bytes())
	require.NoError(t, err)
	require.Equal(t, header, headerAgain)
	require.Equal(t, rows, rowsAgain)
}

func TestAwkwardValuesAreReadAndWrittenBackAlike(t *testing.T) {
	for _, text := range []string{awkward, "\ufeff" + strings.ReplaceAll(awkward, "\n", "\r\n")} {
		header, rows, err := readAll([]byte(text))
		require.NoError(t, err)
		assert.Equal(t, arff.Header{Relation: "a relation", Attributes: []arff.Attribute{
			{Name: "name", Kind: arff.String},
			{Name: "loudness (dB)"},
			{Name: "class", Kind: arff.Nominal, Values: []string{"No Food", "a,b", "it's", "?"}},
			{Name: "emotion", Kind: arff.String},
		}}, header)
		assert.Equal(t, [][]any{
			{"it's 100%.wav", "1.5", "No Food", "unknown"},
			{nil, nil, nil, nil},
			{`C:\audio\x.wav`, "-2e3", "?", ""},
			{"b.wav", "0", "a,b", nil},
			{nil, "0", "No Food", nil},
			{`C:\data\y.wav`, "0", "it's", "x"},
		}, rows)
		requireRoundTrip(t, header, rows)
	}
}

func TestAnyTextSurvives(t *testing.T) {
	text := rapid.OneOf(rapid.String(), rapid.StringOf(rapid.RuneFrom([]rune("an ,{}%'\"\\?@\t\r\n"))))
	rapid.Check(t, func(t *rapid.T) {
		class := text.Draw(t, "class")
		requireRoundTrip(t, arff.Header{Relation: text.Draw(t, "relation"), Attributes: []arff.Attribute{
			{Name: "a" + text.Draw(t, "name"), Kind: arff.Nominal, Values: []string{class}},
			{Name: "b", Kind: arff.String},
		}}, [][]any{{class, text.Draw(t, "cell")}})
	})
}

func TestLongLine(t *testing.T) {
	header := arff.Header{Relation: "wide"}
	for i := range 6373 {
		header.Attributes = append(header.Attributes, arff.Attribute{Name: fmt.Sprint("x", i)})
	}
	requireRoundTrip(t, header, [][]any{slices.Repeat([]any{"-1.234567e-01"}, 6373)})
}

func TestWriter(t *testing.T) {
	var text bytes.Buffer
	writer := arff.NewWriter(&text, arff.Header{Relation: "r", Attributes: []arff.Attribute{
		{Name: "name", Kind: arff.String}, {Name: "class", Kind: arff.Nominal, Values: []string{"Apple", "No Food"}}, {Name: "a"}, {Name: "b c"},
	}})
	require.NoError(t, writer.Write("test_0001.wav", "Apple", []float32{0.1, 1e-9}))
	require.NoError(t, writer.Write("b.wav", nil, 3, 1234.56789012))
	require.ErrorContains(t, writer.Write("b.wav"), "1 values for 4 attributes")
	require.NoError(t, writer.Flush())
	assert.Equal(t, `@relation r

@attribute name string
@attribute class {Apple,"No Food"}
@attribute a numeric
@attribute 'b c' numeric

@data
'test_0001.wav',Apple,0.1,1e-09
'b.wav',?,3,1234.56789012
`, text.String())
}

func TestFaultsAreRefusedByLine(t *testing.T) {
	const header = "@relation r\n@attribute a numeric\n@attribute b string\n"
	for text, want := range map[string]string{
		header:                          ":3: the file ends before",
		"file,label\n":                  `:1: "file,label" is out of place`,
		header + "@attribute a real\n":  ":4: two attributes",
		header + "@attribute c d real":  `:4: c has the type "d"`,
		header + "@attribute c {x,y":    ":4: the values of c",
		header + "@data\n1,'x\n":        ":5: a quote is never closed",
		header + "@data\n\n1,No Food\n": ":6: the row has 3 values",
		header + "@data\n1,,x\n":        ":5: value 2 is empty",
		header + "@data\n1,\xe9\n":      ":5: this is not UTF-8",
		header + "@data\n{2 x}\n":       `:5: "2" is out of place`,
		header + "@data\n{1 x, 0 1}\n":  `:5: "0" is out of place`,
		header + "@data\n{1\n":          ":5: a sparse row",
	} {
		_, _, err := readAll([]byte(text))
		assert.ErrorContains(t, err, "t.arff"+want, text)
	}
}

func TestRealFiles(t *testing.T) {
	shapes := map[string][2]int{
		"compare-header": {0, 6375}, "iris": {150, 5}, "missing": {3, 2}, "nodata": {0, 5}, "quoted_nominal": {6, 2}, "quoted_nominal_spaces": {6, 2},
		"test1": {1, 5}, "test4": {3, 5}, "test5": {3, 5}, "test6": {3, 5}, "test7": {6, 5}, "test8": {6, 2}, "test11": {3, 5},
	}
	refusals := map[string]string{"test2": "the row has 5 values", "test3": `"crap"`, "test9": `"RELATIONAL"`, "test10": `"relational"`}
	paths, err := filepath.Glob(testenv.Data(t, "arff", "scipy", "*.arff"))
	require.NoError(t, err)
	for _, path := range append(paths, testenv.Data(t, "arff", "compare-header.arff")) {
		data, err := os.ReadFile(path)
		require.NoError(t, err)
		name := strings.TrimSuffix(filepath.Base(path), ".arff")
		header, rows, err := readAll(data)
		if cause, refused := refusals[name]; refused {
			assert.Regexp(t, `^t.arff:\d+: .*`+cause, err)
			continue
		}
		require.NoError(t, err, name)
		assert.Equal(t, shapes[name], [2]int{len(rows), len(header.Attributes)}, name)
		requireRoundTrip(t, header, rows)
	}
}

// readAndRewrite checks that whatever reads can be written back.
func readAndRewrite(t *testing.T, data []byte) {
	if header, rows, err := readAll(data); err == nil {
		requireRoundTrip(t, header, rows)
	}
}

func TestDamagedFiles(t *testing.T) {
	testenv.Mutate(t, []byte(awkward), 3000, func(data []byte) { readAndRewrite(t, data) })
}

func FuzzReader(f *testing.F) {
	f.Add([]byte(awkward))
	f.Fuzz(readAndRewrite)
}
