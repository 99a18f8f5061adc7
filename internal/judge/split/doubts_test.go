package split

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAFoldDoesNotLearnFromWhatMightBeItsOwnRecording(t *testing.T) {
	clips := speakersOf("ab ab ab ab")
	folds, err := Split{Kind: LOSO, Doubts: Doubts{{"000", "001"}, {"001", "002"}}}.Divide(clips)
	require.NoError(t, err)
	for i, want := range [][]int{{4, 5, 6, 7}, {6, 7}, {0, 1, 6, 7}, {0, 1, 2, 3, 4, 5}} {
		assert.Equal(t, want, folds[i].Train)
		assert.Equal(t, 6-len(want), folds[i].Doubted)
	}
	assert.Equal(t, []int{4, 5}, folds[3].Inner()[0].Train, "nor does an inner fold")
}

func TestTheLeastLikelyDoubtsGiveWayWhereAClassWouldRunShort(t *testing.T) {
	doubts := Doubts{{"000", "002"}, {"000", "001"}}
	folds, err := Split{Kind: LOSO, Doubts: doubts, Balance: Never}.Divide(speakersOf("aa aa aa bb bb"))
	require.NoError(t, err)
	assert.Equal(t, []int{2, 3, 6, 7, 8, 9}, folds[0].Train)
}

func TestAClassIsLoneIfAllItsRecordingsMightBeOne(t *testing.T) {
	doubts := Doubts{{"000", "001"}, {"002", "003"}, {"003", "004"}}
	assert.Equal(t, []string{"a"}, LoneClasses(speakersOf("aa aa bb bb bb"), doubts))
	assert.Equal(t, []string{"a"}, LoneClasses(speakersOf("aaaaa aaaaa bb bb bba"), doubts), "but for a stray")
	assert.Empty(t, LoneClasses(speakersOf("aaaaaaaaaa bb bba"), nil))
}
