package recipe

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestNetworksOfVersion1KeepTheirChunksAndClassWeights(t *testing.T) {
	old := Recipe{Version: 1, Grid: Grid{Classifier: []string{"ridge,rnn2(epochs=5)"}}, Grids: []Grid{
		{}, {Pool: []string{"mean"}}, {Classifier: []string{"cnnrnn"}},
	}}
	both := []string{"ridge", "rnn2(epochs=5,balanced=false)"}
	assert.Equal(t, []Grid{
		{Pool: []string{"chunks"}, Classifier: both}, {Pool: []string{"mean"}, Classifier: both}, {Classifier: []string{"cnnrnn(balanced=false)"}},
	}, old.migrated().AllGrids())
}
