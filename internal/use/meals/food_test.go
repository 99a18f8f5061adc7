package meals

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestAMealHasAFood(t *testing.T) {
	classes := []string{"Apple", "Crisp", "No_Food", "Other"}
	assert.Equal(t, "Crisp", likeliestFood(classes, []float64{0.1, 0.2, 0.4, 0.3}))
	assert.Empty(t, likeliestFood(classes, nil))
}
