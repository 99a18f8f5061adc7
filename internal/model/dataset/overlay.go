package dataset

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"

	"soundbite/encoder"
	"soundbite/internal/part/degrade"
	"soundbite/internal/plumbing/checksum"
	"soundbite/internal/plumbing/lists"
	"soundbite/internal/plumbing/wording"
)

// The kinds of item that an overlay adds.
const (
	degradedWindows = "degraded windows"
	overlayUnder    = "the overlay under another class"
	overlayAlone    = "the overlay alone"
	backgroundAlone = "background alone"
)

// MixtureKinds lists the kinds of item that an overlay adds.
var MixtureKinds = []string{degradedWindows, overlayUnder, overlayAlone, backgroundAlone}

// backgroundClass labels background alone, unless one class is all that is not the overlay.
const backgroundClass = "background"

// A corpus of fewer than enoughWindows is varied several times over, as a few mixtures teach little.
const enoughWindows, maxRounds = 450, 4

// mixtures returns the items that teach a model to hear the overlay, also under the other classes.
func mixtures(windows Items, a Alterations) (made Items, err error) {
	if a.Overlay == "" {
		return nil, nil
	}
	labels := TrainedLabels(windows.Clips())
	if !slices.Contains(labels, a.Overlay) {
		return nil, fmt.Errorf("--overlay %s is none of the labels, which are %s", a.Overlay, wording.Listed(labels))
	}
	m := mixer{Alterations: a, rest: backgroundClass}
	if others := lists.Where(labels, func(label string) bool { return label != a.Overlay }); len(others) == 1 {
		m.rest = others[0]
	}
	// The test partition is mixed by itself, as no fold trains on it.
	for _, test := range []bool{false, true} {
		made = append(made, m.mix(lists.Where(windows, func(window Item) bool {
			return window.Label != "" && IsTest(window.Clip) == test
		}))...)
	}
	slices.SortStableFunc(made, func(a, b Item) int {
		return slices.Index(MixtureKinds, a.Kind) - slices.Index(MixtureKinds, b.Kind)
	})
	return made, nil
}

type mixer struct {
	Alterations
	// rest is the label of background alone.
	rest string
}

// mix degrades each window. One of another class also gets the overlay under it, and every second of
// those brings a window of the overlay alone, and one of background alone.
func (m mixer) mix(windows Items) (made Items) {
	sounds := lists.Where(windows, func(window Item) bool { return window.Label == m.Overlay })
	for round := range min(maxRounds, encoder.CeilDiv(enoughWindows, max(1, len(windows)))) {
		for i, window := range windows {
			key := func(kind string) string { return m.key(window, m.Seed, round, kind) }
			made = append(made, altered(window, degradedWindows, Both, key(degradedWindows), m.degraded))
			if window.Label == m.Overlay || len(sounds) == 0 {
				continue
			}
			sound := sounds[checksum.Seed(key(overlayUnder))%uint64(len(sounds))]
			made = append(made, m.under(window, sound, key(overlayUnder+sound.Key)))
			if (i+round)%2 == 0 {
				background := altered(window, backgroundAlone, Both, key(backgroundAlone), m.background)
				background.Label = m.rest
				made = append(made, background, altered(sound, overlayAlone, Both, key(overlayAlone+sound.Key), m.varied))
			}
		}
	}
	return made
}

// under lays a variation of a sound under a window. The mixture has both for parents.
func (m mixer) under(window, sound Item, key string) Item {
	item := altered(window, overlayUnder, Both, key, func(ctx context.Context, random *rand.Rand, samples []float32) ([]float32, error) {
		under, err := sound.Samples(ctx)
		if err != nil {
			return nil, err
		}
		under, err = degrade.Varied(random, under, len(samples))
		if err != nil {
			return nil, err
		}
		mixed := degrade.Under(random, samples, under)
		if random.IntN(2) == 0 {
			return mixed, nil
		}
		return m.degraded(ctx, random, mixed)
	})
	item.Label, item.Parents = sound.Label, slices.Concat(window.Parents, sound.Parents)
	return item
}

func (m mixer) varied(ctx context.Context, random *rand.Rand, samples []float32) ([]float32, error) {
	samples, err := degrade.Varied(random, samples, len(samples))
	if err != nil {
		return nil, err
	}
	return m.degraded(ctx, random, samples)
}

func (m mixer) degraded(_ context.Context, random *rand.Rand, samples []float32) ([]float32, error) {
	backgrounds, err := m.Noise.forTraining()
	return degrade.Elsewhere(random, samples, backgrounds), err
}

// background replaces the samples. It tries a few times for one with a signal, since a model is never asked
// about audio without one.
func (m mixer) background(_ context.Context, random *rand.Rand, samples []float32) ([]float32, error) {
	const retries = 5
	backgrounds, err := m.Noise.forTraining()
	noise := backgrounds.Alone(random, len(samples))
	for try := 0; try < retries && !m.Pauses.HasSignal(noise); try++ {
		noise = backgrounds.Alone(random, len(samples))
	}
	return noise, err
}
