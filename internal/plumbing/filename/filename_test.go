package filename_test

import (
	"errors"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"soundbite/internal/plumbing/filename"
)

func TestMatch(t *testing.T) {
	names := []string{"x.wav", "x.flac", `C:\data\p1\take.WAV`, "/data/p2/take.wav", "s01.a", "cafe\u0301"}
	for file, want := range map[string]string{
		"./x.flac": "x.flac", "audio/p1/take.flac": "C:/data/p1/take.WAV", "p2/take": "/data/p2/take.wav",
		"wav/s01.a.wav": "s01.a", "café.wav": "café", "s01.b.wav": "", "ax.wav": "",
	} {
		got, err := filename.NewIndex(names).Match(file)
		require.NoError(t, err, file)
		assert.Equal(t, want, got)
	}
	_, err := filename.NewIndex(names).Match("take.wav")
	assert.ErrorContains(t, err, "take.wav could be C:/data/p1/take.WAV or /data/p2/take.wav")

	got, err := filename.NewIndex(names).MatchAt("take.wav", "/copy/p2/take.wav")
	require.NoError(t, err)
	assert.Equal(t, "/data/p2/take.wav", got)
}

func TestOneNameCannotServeTwoFiles(t *testing.T) {
	index := filename.NewIndex([]string{"1.wav"})
	for range 2 {
		_, err := index.MatchAt("1.wav", "/train/1.wav")
		require.NoError(t, err)
	}
	_, err := index.MatchAt("1.wav", "/test/1.wav")
	assert.ErrorContains(t, err, "1.wav could be /train/1.wav or /test/1.wav")
}

func TestPair(t *testing.T) {
	files := []string{"a/1.wav", "b/1.wav", "c/1.wav", "c/2.wav"}
	pairs, problems := filename.Pair(files, []string{"audio/c/1", "2"})
	assert.Empty(t, problems)
	assert.Equal(t, map[string]string{"c/1.wav": "audio/c/1", "c/2.wav": "2"}, pairs)

	_, problems = filename.Pair(files, []string{"1.wav"})
	assert.ErrorContains(t, errors.Join(problems...), "1.wav could be a/1.wav or b/1.wav")
	_, problems = filename.Pair(files, []string{"x/2.wav", "y/2.wav"})
	assert.ErrorContains(t, errors.Join(problems...), "c/2.wav could be x/2.wav or y/2.wav")
}
