package expr_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"soundbite/expr"
	"soundbite/internal/testenv"
)

const sample = ` CBP( layer10 , cbp(a,b,4), 1000, norm = true ), file( My (2), a=b.csv ),svm()`

func TestParseGivesACanonicalForm(t *testing.T) {
	list, err := expr.Parse(sample)
	require.NoError(t, err)
	require.Len(t, list, 3)
	assert.Equal(t, "cbp(layer10,cbp(a,b,4),1000,norm=true)", list[0].String())
	assert.Equal(t, "My (2), a=b.csv", list[1].Args[0].Name)
	assert.Equal(t, "svm", list[2].String())
}

func TestParseNamesTheMistake(t *testing.T) {
	for text, want := range map[string]string{
		"":                         "a name is missing",
		"cbp(a,,b)":                "a name is missing",
		"cbp(a,b":                  "not closed",
		"a)":                       "unexpected",
		strings.Repeat("f(", 99):   "nest past the limit",
		strings.Repeat("a", 1<<17): "past the limit",
	} {
		_, err := expr.Parse(text)
		require.ErrorContains(t, err, want)
	}
}

func TestBindChecksSettings(t *testing.T) {
	var epochs int
	settings := map[string]expr.Setting{"epochs": expr.Number(&epochs, 1, 100)}
	for text, want := range map[string]string{
		"rnn(epochs=1.5)": "whole number", "rnn(epochs=nan)": "from 1 to 100", "rnn(epoch=1)": "it has epochs",
	} {
		list, err := expr.Parse(text)
		require.NoError(t, err)
		_, err = list[0].Bind(settings)
		require.ErrorContains(t, err, want)
	}
}

func roundTrip(t *testing.T, data []byte) {
	list, _ := expr.Parse(string(data))
	for _, item := range list {
		again, err := expr.Parse(item.String())
		require.NoError(t, err)
		assert.Equal(t, item.String(), again[0].String())
	}
}

func TestDamagedExpressionsRoundTripOrFail(t *testing.T) {
	testenv.Mutate(t, []byte(sample), 3000, func(data []byte) { roundTrip(t, data) })
}

func FuzzParse(f *testing.F) {
	f.Add([]byte(sample))
	f.Fuzz(roundTrip)
}
