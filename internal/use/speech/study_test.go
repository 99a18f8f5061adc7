package speech

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"soundbite/asr"
	"soundbite/corpus"
	"soundbite/internal/model/finetune"
	"soundbite/internal/plumbing/lists"
	"soundbite/internal/testenv/tensors"
	"soundbite/torch"
)

func TestTestSpeakersAreNamedListedOrDrawnAndNeverTrainedOn(t *testing.T) {
	clips := lists.Map(lists.UpTo(24), func(i int) corpus.Clip { return corpus.Clip{Speaker: fmt.Sprint(i % 8)} })
	held := func(seed uint64, named ...string) string {
		s, err := newStudy(clips, named, seed)
		require.NoError(t, err)
		assert.Len(t, append(s.speakers(s.training), s.speakers(s.test)...), 8)
		return strings.Join(s.speakers(s.test), ",")
	}
	assert.Greater(t, len(lists.Distinct(lists.Map(lists.UpTo(8), func(seed int) string { return held(uint64(seed)) }))), 2)
	clips[3].Partition = corpus.Test
	assert.Equal(t, "3", held(0))
	assert.Equal(t, "2,7", held(0, "7", "2"))

	_, err := newStudy(clips, []string{"9"}, 0)
	require.ErrorContains(t, err, `"9" has no clips`)
	_, err = newStudy(clips[:1], nil, 0)
	assert.ErrorContains(t, err, "speakers to train on")
}

// Under even scores of three tokens, 3 of the 9 paths of two frames say one letter, and 5 of the 27 of three say two.
func TestCTCLossCountsPaths(t *testing.T) {
	tensors.Run(t, func() {
		loss := ctcLoss(finetune.Output{Rows: torch.Zeros(6, 3), Frames: []int{2, 3, 1}}, [][]int{{1}, {1, 2}, {1, 2}}, 0)
		assert.InDelta(t, math.Log(9./3)+math.Log(27./5)/2, loss.Item(), 1e-5)
	})
}

func TestConditionsStayText(t *testing.T) {
	m := ConditionMatrix{Conditions: []string{"=b", "a\x1b"}, Rows: []ConditionRow{{"=b", 2, []asr.Errors{{Edits: 1, Length: 4}, {Length: 4}}}}}
	var csv, printed strings.Builder
	require.NoError(t, m.WriteCSV(&csv))
	require.NoError(t, m.Print(&printed))
	assert.Equal(t, "training,clips,'=b,a\x1b,(all)\n'=b,2,25.00,0.00,12.50\n", csv.String())
	assert.NotContains(t, printed.String(), "\x1b")
}
