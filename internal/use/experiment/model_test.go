package experiment

import (
	"archive/zip"
	"bytes"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"soundbite/corpus"
	"soundbite/internal/model"
	"soundbite/internal/model/modelfile"
	"soundbite/internal/model/novelty"
	"soundbite/internal/model/prediction"
	"soundbite/internal/model/recipe"
	"soundbite/internal/testenv"
	"soundbite/internal/use/predict"
)

func trainedFile(t testing.TB, r recipe.Recipe) []byte {
	model, err := Train(t.Context(), r)
	require.NoError(t, err)
	var file bytes.Buffer
	require.NoError(t, modelfile.Write(&file, model))
	return file.Bytes()
}

const headerFile, weightsFile = "soundbite-model.json", "weights.f32"

func modelOf(file []byte) (*model.Model, error) {
	return modelfile.Read(bytes.NewReader(file), int64(len(file)))
}

// assertPredictsAsEvaluated demands the same answers to the last digit, except that a model is less sure of a clip that it notes.
func assertPredictsAsEvaluated(t *testing.T, r recipe.Recipe, got prediction.Table) {
	t.Helper()
	want := predictionsOf(t, r).Where(inFold(prediction.TestFold))
	require.Len(t, got.Rows, len(want.Rows))
	noted := 0
	for i, row := range got.Rows {
		evaluated := want.Rows[i]
		assert.Equal(t, []string{evaluated.File, evaluated.Predicted}, []string{row.File, row.Predicted})
		if row.Note == novelty.Note {
			noted++
			assert.Less(t, slices.Max(row.Scores), slices.Max(evaluated.Scores), row.File)
		} else {
			assert.Equal(t, evaluated.Scores, row.Scores, row.File)
		}
	}
	assert.Less(t, noted, len(got.Rows)/4)
}

func TestASavedModelPredictsAsTheEvaluationDid(t *testing.T) {
	c := newCohort(4, 8, 1).in("test", "s3")
	adapted := gridOf("select(X,3)", "ridge")
	adapted.Adapt = "speaker"
	for _, dir := range []string{c.write(t), c.in("dev", "s2").write(t)} {
		for _, r := range append(slices.Clone(everyKind), adapted) {
			r = on(r, dir)
			r.Seed, r.Split = 3, "partition"
			file := trainedFile(t, r)
			model, err := modelOf(file)
			require.NoError(t, err)
			got, err := predict.Files(t.Context(), model, []string{dir}, recipe.Use{Where: []string{"partition=test"}, Machine: r.Machine})
			require.NoError(t, err)
			assertPredictsAsEvaluated(t, r, got)
			assert.Equal(t, file, trainedFile(t, r), "one seed gives one file")
		}
	}
}

func TestAModelAdaptedByClusterPredictsAsTheEvaluationDid(t *testing.T) {
	t.Setenv("SOUNDBITE_CACHE", t.TempDir())
	sample, err := corpus.Load(testenv.Repo("examples", "eating"), corpus.Options{})
	require.NoError(t, err)
	manifest, path := "file,speaker,label,partition\n", filepath.Join(t.TempDir(), "manifest.csv")
	for _, clip := range sample.Clips {
		partition := corpus.Train
		if clip.Speaker > "voice4" {
			partition = corpus.Test
		}
		manifest += strings.Join([]string{clip.Path, clip.Speaker, clip.Label, partition}, ",") + "\n"
	}
	require.NoError(t, os.WriteFile(path, []byte(manifest), 0o600))
	r := gridOf("layer10,framecbp(layer10,layer13,32)", "ridge")
	r.Corpus, r.Split, r.Adapt = path, "partition", "cluster"
	r.Encoder = []string{testenv.Repo("testdata", "wav2letter", "torch7", "toy-gpu61.bin")}
	model, err := modelOf(trainedFile(t, r))
	require.NoError(t, err)
	got, err := predict.Files(t.Context(), model, []string{path}, recipe.Use{Where: []string{"partition=test"}})
	require.NoError(t, err)
	assertPredictsAsEvaluated(t, r, got)
}

func TestPredictionRefusesWhatDoesNotFitTheModel(t *testing.T) {
	c := newCohort(3, 8, 1)
	r := on(gridOf("X", "ridge"), c.write(t))
	r.Adapt = "speaker"
	model, err := Train(t.Context(), r)
	require.NoError(t, err)
	apply := func(dir string, tables int) error {
		_, err := predict.Files(t.Context(), model, []string{dir}, recipe.Use{Machine: r.Machine, Tables: slices.Repeat([]string{filepath.Join(dir, "table.csv")}, tables)})
		return err
	}
	assert.NoError(t, apply(c[:10].write(t), 1))
	assert.ErrorContains(t, apply(c[:9].write(t), 1), "too few clips")
	assert.ErrorContains(t, apply(newCohort(1, 7, 1).write(t), 1), "columns differ")
	assert.ErrorContains(t, apply(r.Corpus, 2), "one --table for each")
}

// parts are a model file's members. They are damaged one by one, as the archive's checksums would stop all else.
type parts map[string][]byte

func partsOf(t testing.TB, file []byte) parts {
	archive, err := zip.NewReader(bytes.NewReader(file), int64(len(file)))
	require.NoError(t, err)
	all := parts{}
	for _, member := range archive.File {
		all[member.Name], err = fs.ReadFile(archive, member.Name)
		require.NoError(t, err)
	}
	return all
}

func (p parts) zipped(t testing.TB, changed string, content []byte) []byte {
	var file bytes.Buffer
	archive := zip.NewWriter(&file)
	for name, data := range p {
		if name == changed {
			data = content
		}
		member, err := archive.CreateHeader(&zip.FileHeader{Name: name})
		require.NoError(t, err)
		_, err = member.Write(data)
		require.NoError(t, err)
	}
	require.NoError(t, archive.Close())
	return file.Bytes()
}

const everyNode = "vote(select(X,3),boaw(X,4),l2(power(fisher(X,components=2,dims=2))),concat(X,cbp(X,X,8)))"

// applyAny predicts with whatever loads. It names an encoder that is not there, so that no damaged name is fetched.
func applyAny(t testing.TB, file []byte, dir string) {
	model, err := modelOf(file)
	if err != nil {
		return
	}
	model.System.Encoder = []string{filepath.Join(dir, "no encoder")}
	use := recipe.Use{Machine: recipe.Machine{NoCache: true}, Tables: []string{filepath.Join(dir, "table.csv")}}
	if predictions, err := predict.Files(t.Context(), model, []string{dir}, use); err == nil {
		assert.NotEmpty(t, predictions.Rows, model.String())
	}
}

func TestDamagedModelsCauseNoPanic(t *testing.T) {
	c := newCohort(2, 4, 1)
	dir, few := c.write(t), c[:2].write(t)
	for _, r := range []recipe.Recipe{gridOf(everyNode, "smo"), gridOf("X", tinyNetwork)} {
		file := trainedFile(t, on(r, dir))
		testenv.Mutate(t, file, 200, func(data []byte) { applyAny(t, data, few) })
		all := partsOf(t, file)
		for _, name := range slices.Sorted(maps.Keys(all)) {
			testenv.Mutate(t, all[name], 200, func(data []byte) { applyAny(t, all.zipped(t, name, data), few) })
		}
	}
}

func FuzzModel(f *testing.F) {
	dir := newCohort(2, 4, 1).write(f)
	all := partsOf(f, trainedFile(f, on(gridOf(everyNode, "smo"), dir)))
	f.Add(all[headerFile], all[weightsFile])
	f.Fuzz(func(t *testing.T, header, weights []byte) {
		applyAny(t, parts{headerFile: header, recipe.File: all[recipe.File], weightsFile: weights}.zipped(t, "", nil), dir)
	})
}

func TestModelFilesAreRefusedWithTheirCause(t *testing.T) {
	all := partsOf(t, trainedFile(t, on(gridOf("X", "ridge"), newCohort(2, 4, 1).write(t))))
	edited := func(name, old, replacement string) []byte {
		return all.zipped(t, name, []byte(strings.Replace(string(all[name]), old, replacement, 1)))
	}
	for want, file := range map[string][]byte{
		"not a valid zip":         []byte("file,label\n"),
		"format version 4":        edited(headerFile, `"version": 3`, `"version": 4`),
		"lies outside":            edited(headerFile, `"rows": `, `"rows": 40000000`),
		"holds no classifier":     edited(headerFile, `"members"`, `"others"`),
		"unknown classifier":      edited(headerFile, `"ridge"`, `"forest"`),
		"not describe one system": edited(recipe.File, `'ridge'`, `'ridge', 'svm'`),
	} {
		path := filepath.Join(t.TempDir(), "bad.model")
		require.NoError(t, os.WriteFile(path, file, 0o600))
		_, err := modelfile.Load(path)
		assert.ErrorContains(t, err, want)
		assert.ErrorContains(t, err, path)
	}
}
