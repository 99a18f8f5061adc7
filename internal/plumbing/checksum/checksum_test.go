package checksum

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestTheNamesOfTypesDoNotCount(t *testing.T) {
	type size int
	type sizes []size
	assert.Equal(t, Of(3, []int{1, 2}), Of(size(3), sizes{1, 2}))
	assert.NotEqual(t, Of(3, []int{1, 2}), Of(3, 1, 2))
	assert.Panics(t, func() { Of(struct{ Width int }{3}) })
}
