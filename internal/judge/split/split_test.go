package split

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"soundbite/corpus"
)

// clipsOf reads words of the form speaker,label,partition,site.
func clipsOf(text string) (clips []corpus.Clip) {
	for word := range strings.FieldsSeq(text) {
		cells := strings.Split(word+",,,", ",")
		clips = append(clips, corpus.Clip{Speaker: cells[0], Label: cells[1], Partition: cells[2], Columns: map[string]string{"site": cells[3]}})
	}
	return clips
}

func divide(split string, clips []corpus.Clip) ([]Fold, error) {
	parsed, err := Parse(split)
	if err != nil {
		return nil, err
	}
	return parsed.Divide(clips)
}

func describe(folds ...Fold) string {
	var parts []string
	for _, fold := range folds {
		parts = append(parts, fmt.Sprint(fold.Name, fold.Train, fold.Test))
	}
	return strings.Join(parts, "; ")
}

func TestFolds(t *testing.T) {
	for _, c := range []struct{ split, clips, want string }{
		{"LOSO ", "b,x a,y b,y", "a[0 2] [1]; b[1] [0 2]"},
		{"loso", "a,x b,y b ,", "a[1] [0]; b[0] [1 2]; unlabelled[0 1] [3]"},
		{"loso", "a,x test,y c,x,test", "a[1] [0]; test (held out)[0] [1]; test[0 1] [2]"},
		{"kfold:2", "a,x b,x c,x", "1[1] [0 2]; 2[0 2] [1]"},
		{"column:site", "a,x,,N b,x,,S c,x,,N d", "unlabelled[0 1 2] [3]; N[1] [0 2]; S[0 2] [1]"},
		{"partition", "a,x,train b,x,dev c,,test", "dev[0] [1]; test[0 1] [2]"},
		{"partition", "a,x,train b,x,dev", "dev[0] [1]"},
		{"partition", "a,x,train b,x,train c,x,test", "a[1] [0]; b[0] [1]; test[0 1] [2]"},
		{"partition", "a,x,train c,x,test", "test[0] [1]"},
	} {
		folds, err := divide(c.split, clipsOf(c.clips))
		require.NoError(t, err, c)
		assert.Equal(t, c.want, describe(folds...), c)
	}
}

func TestRefusals(t *testing.T) {
	for _, c := range []struct{ split, clips, want string }{
		{"kfold:1", "", "unknown split"},
		{"kfold", "", "unknown split"},
		{"column:", "", "unknown split"},
		{"loso:2", "", "unknown split"},
		{"loso", "a,x a,y", "needs 2 of them, and the corpus has 1"},
		{"kfold:3", "a,x b,y", "needs 3 of them"},
		{"partition", "a,x b,y", "needs dev or test rows"},
		{"column:site", "a,x,,N a,y,,S", `speaker a has both "N" and "S"`},
		{"column:site", "a,x,,N b,y", "has no site"},
	} {
		_, err := divide(c.split, clipsOf(c.clips))
		assert.ErrorContains(t, err, c.want, c)
	}
}

func TestTheTestPartitionChoosesOnDevOnlyInAPartitionSplit(t *testing.T) {
	clips := clipsOf("a,x,train b,x,train c,x,dev d,x,test")
	for split, want := range map[string]string{"partition": "dev[0 1] [2]", "loso": "a[1 2] [0]; b[0 2] [1]; c[0 1] [2]"} {
		folds, err := divide(split, clips)
		require.NoError(t, err)
		assert.Equal(t, want, describe(folds[len(folds)-1].Inner()...))
		assert.Equal(t, want, describe(Split{Kind: split}.Whole(clips[:3]).Inner()...))
	}
}

func TestNumberOfInnerFolds(t *testing.T) {
	for _, c := range []struct{ speakers, asked, want int }{{1, 0, 0}, {10, 0, 10}, {11, 0, 5}, {11, 3, 3}, {2, 3, 2}} {
		var clips []corpus.Clip
		for speaker := range c.speakers {
			clips = append(clips, corpus.Clip{Speaker: fmt.Sprint(speaker), Label: "x"})
		}
		assert.Len(t, Split{InnerFolds: c.asked}.Whole(clips).Inner(), c.want, c)
	}
}

func TestNoSpeakerIsOnBothSidesAndNoClipIsPredictedTwice(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var text string
		for _, speaker := range append(rapid.SliceOf(rapid.IntRange(0, 14)).Draw(t, "speakers"), 0, 1, 2, 3, 4) {
			partition := []string{corpus.Train, corpus.Train, corpus.Train, corpus.Dev, corpus.Test}[speaker%5]
			text += fmt.Sprintf(" %d,%s,%s,%d", speaker, rapid.SampledFrom([]string{"x", "y", ""}).Draw(t, "label"), partition, speaker%3)
		}
		clips, split := clipsOf(text), rapid.SampledFrom([]string{"loso", "kfold:3", "column:site", "partition"}).Draw(t, "split")
		folds, err := divide(split, clips)
		require.NoError(t, err)
		predicted := make([]int, len(clips))
		for _, outer := range folds {
			for _, row := range outer.Test {
				predicted[row]++
			}
			for _, fold := range append(outer.Inner(), outer) {
				for _, row := range fold.Train {
					require.False(t, clips[row].Label == "" || clips[row].Partition == corpus.Test)
					require.False(t, slices.ContainsFunc(fold.Test, func(held int) bool { return clips[held].Speaker == clips[row].Speaker }))
				}
			}
			for _, inner := range outer.Inner() {
				require.Subset(t, outer.Train, slices.Concat(inner.Train, inner.Test))
			}
		}
		for row, clip := range clips {
			if split == "partition" && clip.Partition == corpus.Train {
				predicted[row]++
			}
			require.Equal(t, 1, predicted[row])
		}
	})
}
