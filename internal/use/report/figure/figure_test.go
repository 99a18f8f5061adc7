package figure

import (
	"bytes"
	"compress/zlib"
	"io"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"
)

func TestAnAxisCoversItsValuesWithFewTicks(t *testing.T) {
	assert.Equal(t, []float64{0, 20, 40, 60, 80, 100}, newAxis([]float64{0, 100}, 0, 1).ticks)
	random := rand.New(rand.NewPCG(1, 0))
	magnitude := func() float64 { return random.NormFloat64() * math.Pow(10, float64(random.IntN(40)-20)) }
	for range 2000 {
		first := magnitude()
		values := []float64{first, first + magnitude()*float64(random.IntN(2))}
		ticks := newAxis(values, 0, 1).ticks
		require.True(t, len(ticks) >= 2 && len(ticks) <= 9, "%v gets %v", values, ticks)
		slack := 1e-6 * (ticks[1] - ticks[0])
		require.LessOrEqual(t, ticks[0]-slack, min(values[0], values[1]))
		require.GreaterOrEqual(t, ticks[len(ticks)-1]+slack, max(values[0], values[1]))
		require.NotEqual(t, tickText(ticks[0]), tickText(ticks[1]))
	}
}

func TestFitKeepsBothEndsOfAName(t *testing.T) {
	c := &canvas{surface: &svg{}}
	assert.Equal(t, "short", c.fit("short", 100))
	cut := c.fit("speaker-with-a-very-long-name-07", 100)
	assert.Regexp(t, "^speak.*….*-07$", cut)
	assert.LessOrEqual(t, c.width(cut), 100.0)
}

func TestAPDFHoldsItsLabelsAndItsMark(t *testing.T) {
	file, err := PDF(Ranking{Width: Half, Items: []Item{{Name: "Яблоко"}, {Name: "苹🍎"}}}, "adapted")
	require.NoError(t, err)
	_, stream, _ := bytes.Cut(file, []byte("stream\n"))
	reader, err := zlib.NewReader(bytes.NewReader(stream))
	require.NoError(t, err)
	page, err := io.ReadAll(reader)
	require.NoError(t, err)
	for _, text := range []string{"Яблоко", "<82F9><1F34E>", "adapted"} {
		encoded, err := unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM).NewEncoder().Bytes([]byte(text))
		require.NoError(t, err)
		assert.True(t, bytes.Contains(page, encoded), text)
	}
}
