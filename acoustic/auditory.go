package acoustic

import (
	"math"

	"gonum.org/v1/gonum/floats"
)

const (
	// bandFloor, about the noise of 16-bit audio, bounds the step from digital silence to sound.
	bandFloor = 1e-10
	// loudnessExponent is Stevens's law from intensity to loudness.
	loudnessExponent = 1.0 / 3
	rastaPole        = 0.94
)

// A band is one mel filter, and the ear's response at its centre.
type band struct {
	firstBin    int
	weights     []float64
	sensitivity float64 // the equal-loudness curve, after Stevens's law
	sharpness   float64
}

var (
	melBands = newMelBands()
	cosines  = newCosines()
)

func newMelBands() (all [bands]band) {
	edges := MelEdges(bands, 20, SampleRate/2)
	triangles := Triangles(edges, bins, binHz)
	for m := range all {
		b := &all[m]
		b.firstBin = int(edges[m] / binHz)
		for _, weight := range triangles.Row(m)[b.firstBin : int(edges[m+2]/binHz)+1] {
			b.weights = append(b.weights, float64(weight))
		}
		b.sensitivity = math.Pow(equalLoudness(edges[m+1]), loudnessExponent)
		b.sharpness = sharpnessWeight(edges[m+1])
	}
	return all
}

// equalLoudness is the ear's sensitivity to power, as in Hermansky's perceptual linear prediction.
func equalLoudness(hz float64) float64 {
	w := 2 * math.Pi * hz
	w2 := w * w
	return (w2 + 56.8e6) * w2 * w2 / ((w2 + 6.3e6) * (w2 + 6.3e6) * (w2 + 0.38e9))
}

// sharpnessWeight is Zwicker's weight, in acum: the Bark rate, stressed above 16 Bark.
func sharpnessWeight(hz float64) float64 {
	bark := 13*math.Atan(0.00076*hz) + 3.5*math.Atan(hz*hz/(7500*7500))
	return 0.11 * bark * max(1, 0.066*math.Exp(0.171*bark))
}

// newCosines returns rows 1 to 14 of the orthonormal DCT-II.
func newCosines() (rows [cepstra][]float64) {
	for i := range rows {
		rows[i] = tabulate(bands, func(m float64) float64 {
			return math.Sqrt(2.0/bands) * math.Cos(math.Pi*float64(i+1)*(m+0.5)/bands)
		})
	}
	return rows
}

// auditoryModel describes the mel spectra of consecutive frames.
type auditoryModel struct {
	started  bool
	logPower [5][bands]float64 // this frame's, then the four before it
	filtered [bands]float64
}

func (a *auditoryModel) describe(power *[bins]float64, row []float32) {
	a.push(power)
	var loudness, sharpness float64
	for m := range melBands {
		specific := melBands[m].loudness(a.logPower[0][m])
		loudness += specific
		sharpness += specific * melBands[m].sharpness
	}
	row[colLoudness], row[colSharpness] = float32(loudness), float32(sharpness/loudness)
	for i, cosine := range cosines {
		row[colMFCC+i] = float32(floats.Dot(cosine, a.logPower[0][:]))
	}
	a.describeRasta(row)
}

// push adds a frame to the history. The first frame is taken to have sounded for ever.
func (a *auditoryModel) push(power *[bins]float64) {
	copy(a.logPower[1:], a.logPower[:])
	for m := range melBands {
		b := &melBands[m]
		a.logPower[0][m] = math.Ln2 * log2(bandFloor+floats.Dot(b.weights, power[b.firstBin:][:len(b.weights)]))
	}
	for age := 1; !a.started && age < len(a.logPower); age++ {
		a.logPower[age] = a.logPower[0]
	}
	a.started = true
}

// describeRasta band-passes each band's log power over time (Hermansky and Morgan, 1994), which
// removes a fixed channel and keeps modulation at the rate of syllables.
func (a *auditoryModel) describeRasta(row []float32) {
	x, sum := &a.logPower, 0.0
	for m := range melBands {
		y := rastaPole*a.filtered[m] + 0.2*(x[0][m]-x[4][m]) + 0.1*(x[1][m]-x[3][m])
		if math.Abs(y) < 1e-20 {
			y = 0 // a long silence would decay into denormal numbers, which are slow
		}
		a.filtered[m] = y
		specific := melBands[m].loudness(y)
		row[colRasta+m] = float32(specific)
		sum += specific
	}
	row[colRastaLoudness] = float32(sum)
}

func (b *band) loudness(logPower float64) float64 {
	return b.sensitivity * math.Exp(loudnessExponent*logPower)
}
