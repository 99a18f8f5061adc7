package recipe

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestOnlyTheDefaultSystemPairsFrames(t *testing.T) {
	for _, c := range []struct {
		recipe Recipe
		want   string
	}{
		{Recipe{}, DefaultEncoder + "@halved"},
		{Recipe{Grid: Grid{Classifier: []string{"ridge,finetune"}}}, DefaultEncoder + "@halved"},
		{Recipe{Grid: Grid{Features: []string{"framecbp(block2,block8,100)"}}}, DefaultEncoder},
		{Recipe{Encoder: []string{DefaultEncoder}}, DefaultEncoder},
		{Recipe{Version: 1}.migrated(), DefaultEncoder + "@trimmed"},
	} {
		plan, err := c.recipe.ForTraining()
		require.NoError(t, err)
		assert.Equal(t, []string{c.want}, plan.Encoder)
	}
	plan, err := Recipe{}.ForFeatures()
	require.NoError(t, err)
	assert.Equal(t, []string{DefaultEncoder}, plan.Encoder)
}
