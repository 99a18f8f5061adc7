package acoustic

import (
	"math"

	"soundbite/matrix"
)

// MelEdges returns the bands+2 corner frequencies, in Hz, of triangles spaced evenly on the scale
// mel = 2595 log10(1 + f/700).
func MelEdges(bands int, lowHz, highHz float64) []float64 {
	low, high := math.Log1p(lowHz/700), math.Log1p(highHz/700)
	edges := make([]float64, bands+2)
	for i := range edges {
		edges[i] = 700 * math.Expm1(low+(high-low)*float64(i)/float64(bands+1))
	}
	return edges
}

// Triangles returns a [len(edges)-2, bins] filterbank over a spectrum whose bins are binHz apart.
// Filter m rises from edges[m] to 1 at edges[m+1] and falls to 0 at edges[m+2].
func Triangles(edges []float64, bins int, binHz float64) matrix.Dense {
	bank := matrix.New(len(edges)-2, bins)
	for m := range bank.Rows {
		low, peak, high := edges[m], edges[m+1], edges[m+2]
		for k := range bins {
			hz := float64(k) * binHz
			bank.Row(m)[k] = float32(max(0, min((hz-low)/(peak-low), (high-hz)/(high-peak))))
		}
	}
	return bank
}
