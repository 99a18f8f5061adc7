package kinds

import (
	"fmt"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"

	"soundbite/classify"
)

func TestKindsCanBeAddedWhileOthersAreInUse(t *testing.T) {
	all := join(All)
	var group sync.WaitGroup
	for i := range 8 {
		group.Go(func() {
			assert.NoError(t, all.Add(fmt.Sprint("mine_", i), All["ridge"]))
			_, err := all.Parse(fmt.Sprint("MINE_", i, "(alpha=1)"), false)
			assert.NoError(t, err)
			assert.Contains(t, all.Names(), "svm")
		})
	}
	group.Wait()
}

func TestRegisterRefusesWhatCouldNotBeUsed(t *testing.T) {
	assert.ErrorContains(t, Register("svm", All["ridge"]), "already")
	assert.ErrorContains(t, Register("My Tree", All["ridge"]), "lower-case")
	assert.ErrorContains(t, Register("tree", classify.Kind{}), "needs all of")
}

func TestKindsThatRegressRefuseClasses(t *testing.T) {
	for name, kind := range All {
		_, err := All.Parse(name, false)
		assert.Equal(t, kind.Regresses, err != nil, name)
	}
}
