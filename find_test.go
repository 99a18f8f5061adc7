package soundbite_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"soundbite"
)

func TestFindRanksAnExampleItselfFirst(t *testing.T) {
	query := soundbite.Query{Like: paths[1:2], Features: []string{"lld"}, Top: 2, NoCache: true}
	matches, err := soundbite.Find(t.Context(), query, paths...)
	require.NoError(t, err)
	require.Len(t, matches, 2)
	assert.Equal(t, paths[1], matches[0].File)
	assert.Greater(t, matches[0].Score, matches[1].Score)
}
