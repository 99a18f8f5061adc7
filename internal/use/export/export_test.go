package export

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"soundbite/encoder"
	"soundbite/encoder/whisper"
	"soundbite/extract"
	"soundbite/internal/model/models"
	"soundbite/internal/model/recipe"
	"soundbite/internal/part/featurefile"
	"soundbite/internal/testenv"
	"soundbite/internal/testenv/tensors"
	"soundbite/torch"
)

// recordings returns a corpus of whole files and segments, and gives the test a cache of its own.
func recordings(t *testing.T) string {
	tensors.Runtime(t)
	t.Setenv("SOUNDBITE_CACHE", t.TempDir())
	dir := t.TempDir()
	for i, name := range []string{"long.wav", "a, 'b'.wav", "c.wav"} {
		testenv.WriteWAV(t, filepath.Join(dir, name), testenv.Noise(uint64(i), []int{96_000, 8000, 12_345}[i]))
	}
	const manifest = "file,start,end,speaker,label\nlong.wav,,,02,No Food\n\"a, 'b'.wav\",,,1,007\nc.wav,0.25,,1,\nc.wav,0,0.25,1,None yet\n"
	require.NoError(t, os.WriteFile(filepath.Join(dir, "manifest.csv"), []byte(manifest), 0o600))
	return dir
}

func toyRecipe(features, pool string) recipe.Recipe {
	return recipe.Recipe{
		Encoder: []string{testenv.Repo("testdata/wav2letter/torch7/toy-gpu61.bin")},
		Grid:    recipe.Grid{Features: []string{features}, Pool: []string{pool}},
	}
}

// exported returns the content of each result in a folder.
func exported(t *testing.T, dir string) map[string]string {
	paths, err := filepath.Glob(filepath.Join(dir, "[^.]*"))
	require.NoError(t, err)
	files := map[string]string{}
	for _, path := range paths {
		data, err := os.ReadFile(path)
		require.NoError(t, err)
		files[filepath.Base(path)] = string(data)
	}
	return files
}

func export(t *testing.T, r recipe.Recipe, corpus string, out Output) *Catalogue {
	t.Helper()
	catalogue, err := Write(t.Context(), r, []string{corpus}, out)
	require.NoError(t, err)
	return catalogue
}

func TestEveryFormatReadsBackThroughFile(t *testing.T) {
	corpus := recordings(t)
	outputs := []Output{{DType: "float16"}}
	for _, format := range featurefile.Formats {
		outputs = append(outputs, Output{Format: format})
	}
	for _, r := range []recipe.Recipe{
		toyRecipe("layer10,cbp(conv1,conv2,9)", "meanstd"), toyRecipe("layer10,concat(conv1,lld)", "chunks"),
		toyRecipe("layer10,framecbp(conv1,conv2,9)", "frames"), toyRecipe("l2(conv1),layer1,layer2", "frames"),
	} {
		want, err := Extract(t.Context(), r, corpus)
		require.NoError(t, err)
		for _, out := range outputs {
			if out.DType == "float16" && r.Pool[0] == "chunks" {
				continue // some acoustic descriptors pass float16's range
			}
			out.Dir = t.TempDir()
			for i, set := range export(t, r, corpus, out).Sets {
				got, err := Extract(t.Context(), toyRecipe("file("+filepath.Join(out.Dir, set.File)+")", "mean"), corpus)
				require.NoError(t, err, set.File)
				assert.Len(t, got[0].Columns, set.Width, set.File)
				for clip, rows := range want[i].Values {
					if out.DType == "float16" {
						assert.Less(t, testenv.RelativeError(rows.Data, got[0].Values[clip].Data), 1e-3)
					} else {
						assert.Equal(t, rows, got[0].Values[clip], "%s by %s, clip %d", set.File, r.Pool, clip)
					}
				}
			}
			assert.NoDirExists(t, filepath.Join(out.Dir, ".soundbite", "frames"))
		}
	}
}

func TestIndexesLocateEachClip(t *testing.T) {
	out := Output{Dir: t.TempDir()}
	catalogue := export(t, toyRecipe("layer10,acoustic,conv1", "chunks"), recordings(t), out)
	files := exported(t, out.Dir)
	assert.Len(t, files, 6)
	assert.Equal(t, "file,start,end,row,rows\nlong.wav,0,,0,2\n\"a, 'b'.wav\",0,,2,1\nc.wav,0.25,,3,1\nc.wav,0,0.25,4,1\n", files["index.csv"])
	assert.Contains(t, files["acoustic.index.csv"], "long.wav,0,,0,1\n")
	var sets []string
	for _, set := range catalogue.Sets {
		sets = append(sets, fmt.Sprint(set.File, " ", set.Index, " ", set.Rows, set.Width))
	}
	assert.Equal(t, []string{"layer10.npy index.csv 5 14", "acoustic.npy acoustic.index.csv 4 6373", "conv1.npy index.csv 5 10"}, sets)
}

func TestShardsAddUpToOneProcess(t *testing.T) {
	corpus := recordings(t)
	for _, pool := range []string{"meanstd", "frames"} {
		r, whole := toyRecipe("block1,block2", pool), Output{Dir: t.TempDir()}
		r.Encoder = []string{testenv.Repo("encoder/wav2vec2/testdata/base")}
		export(t, r, corpus, whole)
		for _, shards := range [][]string{{"0/3", "1/3", "2/3"}, {"1/2", "2/2"}, {"2/3"}} {
			t.Setenv("SOUNDBITE_CACHE", t.TempDir())
			out := Output{Dir: t.TempDir()}
			for _, r.Shard = range shards {
				assert.Nil(t, export(t, r, corpus, out))
			}
			assert.Empty(t, exported(t, out.Dir))
			var log strings.Builder
			r.Shard, r.Log = "", &log
			export(t, r, corpus, out)
			assert.Equal(t, exported(t, whole.Dir), exported(t, out.Dir), "%s, %s", pool, shards)
			assert.Equal(t, len(shards) == 1, strings.Contains(log.String(), "Extracting"), "only what is missing is computed")
		}
	}
}

// failingOnLongClips has a fault that shows only once a clip is encoded.
type failingOnLongClips struct{ encoder.Encoder }

func (f failingOnLongClips) Encode(batch encoder.Batch, emit func(encoder.Piece)) {
	f.Encoder.Encode(batch, func(piece encoder.Piece) {
		if len(batch.Clips[piece.Clip]) > encoder.SampleRate {
			piece.Frames = piece.Frames.Mul(torch.From([]float32{float32(math.NaN())}))
		}
		emit(piece)
	})
}

func TestFramesPassTheCacheAndCloseTheGapsOfBadClips(t *testing.T) {
	require.NoError(t, models.Register("failing", func() (encoder.Encoder, error) {
		network, err := whisper.Open(testenv.Repo("encoder/whisper/testdata/small"), whisper.Trimmed, "")
		return failingOnLongClips{network}, err
	}))
	corpus, r := recordings(t), toyRecipe("block1", "frames")
	r.Encoder, r.Where = []string{"failing"}, []string{"speaker=1"}
	want := Output{Dir: t.TempDir()}
	export(t, r, corpus, want)
	assert.NoDirExists(t, filepath.Join(os.Getenv("SOUNDBITE_CACHE"), "features-v1"))

	r.Where = nil
	out := Output{Dir: t.TempDir()}
	_, err := Write(t.Context(), r, []string{corpus}, out)
	assert.Regexp(t, `(?s)1 of 4 clips.*--skip-bad.*manifest.csv:2: long.wav gives values that are not finite at block1`, err)
	assert.Empty(t, exported(t, out.Dir))

	r.SkipBad = true
	assert.Len(t, export(t, r, corpus, out).Skipped, 1)
	assert.Equal(t, exported(t, want.Dir)["index.csv"], exported(t, out.Dir)["index.csv"])
	assert.Len(t, exported(t, out.Dir)["block1.npy"], len(exported(t, want.Dir)["block1.npy"]))
}

func TestFramesThatCannotFitAreRefused(t *testing.T) {
	corpus := recordings(t)
	if extract.CheckRoom(corpus, 3<<40) == nil {
		t.Skip("this disk could hold them")
	}
	for _, format := range []string{"npy", "csv"} {
		out := Output{Dir: filepath.Join(t.TempDir(), "out"), Format: format}
		_, err := Write(t.Context(), toyRecipe("framecbp(all,all,1048576)", "frames"), []string{corpus}, out)
		assert.Regexp(t, `the frames take [\d.]+ TiB`, err)
		assert.NoDirExists(t, out.Dir)
	}
}
