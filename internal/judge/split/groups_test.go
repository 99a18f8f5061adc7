package split

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"soundbite/corpus"

	"soundbite/internal/plumbing/lists"
)

func filesOf(label string, names ...string) []corpus.Clip {
	return lists.Map(names, func(name string) corpus.Clip { return corpus.Clip{File: name, Label: label} })
}

func groupsOf(clips []corpus.Clip) []string {
	return lists.Map(clips, func(clip corpus.Clip) string { return clip.Speaker })
}

func TestARecordingIsNamedAfterItsFirstFile(t *testing.T) {
	assert.Equal(t, []string{"a", "b", "a"}, groupsOf(ByRecording(filesOf("x", "c", "b", "a"), []int{7, 3, 7})))
}

func TestBlocksOfTimeFollowTheNumbersInNamesWithinEachClass(t *testing.T) {
	clips := append(filesOf("x", "x10", "x9", "x11", "x8"), filesOf("y", "y1", "y2")...)
	want := []string{"block 2", "block 1", "block 2", "block 1", "block 1", "block 2"}
	assert.Equal(t, want, groupsOf(ByTime(clips, make([]int, 6), 2, false)))
}

func TestRecordingsOfOneClipTakeTurnsAtTheBlocks(t *testing.T) {
	want := []string{"block 1", "block 2", "block 1"}
	assert.Equal(t, want, groupsOf(ByTime(filesOf("x", "a", "b", "c"), []int{0, 1, 2}, 2, false)))
}

func TestOnlyAClassOfOneRecordingIsSpread(t *testing.T) {
	sources := []int{0, 0, 1, 2}
	clips := ByRecording(append(filesOf("x", "x1", "x2"), filesOf("y", "y1", "y2")...), sources)
	assert.Equal(t, []string{"x"}, LoneClasses(clips, nil))
	assert.Equal(t, []string{"block 1", "block 2", "y1", "y2"}, groupsOf(SpreadLoneClasses(clips, sources)))
}

func TestAColumnPartsASource(t *testing.T) {
	clips := lists.Map([]string{"north", "south", "north", "north"}, func(site string) corpus.Clip {
		return corpus.Clip{Columns: map[string]string{"site": site}}
	})
	assert.Equal(t, []int{0, 1, 0, 3}, Parted([]int{5, 5, 5, 6}, clips, "site"))
}
