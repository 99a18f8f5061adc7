package feature

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"soundbite/corpus"
	"soundbite/encoder"
	"soundbite/extract"
	"soundbite/internal/plumbing/checksum"
	"soundbite/internal/testenv"
	"soundbite/matrix"
	"soundbite/torch"
)

// outline is an encoder that can only be described. Its location is its checksum, and convN is N+2 wide.
type outline struct {
	encoder.Encoder
	location string
}

func (o outline) Info() encoder.Info {
	info := encoder.Info{Family: "outline", Checksum: o.location, Aliases: map[string]string{"layer10": "conv3"}}
	for i := 1; i <= 4; i++ {
		info.Taps = append(info.Taps, encoder.Tap{Name: fmt.Sprint("conv", i), Width: i + 2, Step: 10 * time.Millisecond})
	}
	if strings.HasPrefix(o.location, "recogniser") {
		info.Taps = append(info.Taps, encoder.Tap{Name: encoder.Scores, Width: 3, Step: 20 * time.Millisecond})
		info.Alphabet = &encoder.Alphabet{Tokens: []string{"<pad>", "|", "a"}, Boundary: 1}
	}
	return info
}

func (outline) Close() error { return nil }

func plannerOf(t testing.TB, encoders ...string) *Planner {
	sources, err := NewSources(encoders, func(location string) (encoder.Encoder, error) { return outline{location: location}, nil })
	require.NoError(t, err)
	return &Planner{Sources: sources}
}

var (
	byMean   = extract.Pool{Kind: extract.Mean}
	byChunks = extract.Pool{Kind: extract.Chunks, Chunk: 5 * time.Second}
)

func setOf(t *testing.T, planner *Planner, expression string, pool extract.Pool) *Set {
	t.Helper()
	sets, err := planner.Compile(expression, pool)
	require.NoError(t, err)
	require.Len(t, sets, 1)
	return sets[0]
}

// madeUp returns clips of noise, 12 for each speaker. Where a clip can have several rows, it has 3.
func madeUp(t *testing.T, speakers int) Inputs {
	runtime, err := torch.NewRuntime(torch.Config{})
	require.NoError(t, err)
	in := Inputs{Runtime: runtime, Load: func(leaf *extract.Leaf, clip int) (matrix.Dense, error) {
		rows := 1
		if leaf.Taps[0].Step > 0 && (leaf.Pool.Kind == extract.Chunks || leaf.Pool.Kind == extract.Frames) {
			rows = 3
		}
		return matrix.Dense{Rows: rows, Cols: leaf.Width, Data: testenv.Noise(checksum.Seed(leaf.Name, clip), rows*leaf.Width)}, nil
	}}
	for i := range 12 * speakers {
		clip := corpus.Clip{File: fmt.Sprintf("%d.wav", i), Speaker: fmt.Sprint("s", i/12)}
		clip.Path = clip.File
		in.Clips = append(in.Clips, clip)
	}
	return in
}

// firstRows is a training set of two classes, among up to 100 clips.
func firstRows(count int) Training {
	training := Training{Classes: 2}
	for row := range 100 {
		training.Rows, training.Targets = append(training.Rows, row), append(training.Targets, float64(row%2))
	}
	training.Rows = training.Rows[:count]
	return training
}

func loaded(t *testing.T, values Values) []matrix.Dense {
	t.Helper()
	clips, err := values.All(t.Context(), 2)
	require.NoError(t, err)
	return clips
}

// valuesOf returns the clips of an expression that learns nothing.
func valuesOf(t *testing.T, planner *Planner, expression string, pool extract.Pool, in Inputs) []matrix.Dense {
	t.Helper()
	members, _, err := setOf(t, planner, expression, pool).Fit(t.Context(), in, Training{})
	require.NoError(t, err)
	return loaded(t, members[0])
}
