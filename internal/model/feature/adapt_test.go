package feature

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestAdaptationIsRefusedWhereItWouldRemoveTheLabel(t *testing.T) {
	for _, adapt := range []string{BySpeaker, ByCluster} {
		fit := func(label func(speaker, clip int) int) error {
			planner, in := plannerOf(t, "net"), madeUp(t, 4)
			planner.Adapt = adapt
			for row := range in.Clips {
				in.Clips[row].Label = fmt.Sprint(label(row/12, row%12))
			}
			_, _, err := setOf(t, planner, "conv4", byMean).Fit(t.Context(), in, firstRows(48))
			return err
		}
		assert.ErrorContains(t, fit(func(speaker, _ int) int { return 20 + 7*speaker }), `12 of speaker s0's 12 labelled clips are "20"`)
		assert.ErrorContains(t, fit(func(speaker, clip int) int { return clip % (4 - speaker) }), "speaker s3")
		assert.NoError(t, fit(func(_, clip int) int { return clip % 3 }))
		assert.NoError(t, fit(func(speaker, clip int) int { return speaker % 2 * (clip / 11) }), "a class that is rare everywhere")
	}
}
