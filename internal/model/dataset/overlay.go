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
	distractorUnder = "another sound under another class"
	overlayAlone    = "the overlay alone"
	backgroundAlone = "background alone"
)

// MixtureKinds lists the kinds of item that an overlay adds.
var MixtureKinds = []string{degradedWindows, overlayUnder, distractorUnder, overlayAlone, backgroundAlone}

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

// mix degrades each window. One of another class also gets the overlay under it, and another window, so that a
// sound under it is no sign of the overlay. Every second of those gets noise under it too, and brings a window of the
// overlay alone, and one of background alone.
func (m mixer) mix(windows Items) (made Items) {
	sounds := lists.Where(windows, func(window Item) bool { return window.Label == m.Overlay })
	others := bySpeaker(lists.Where(windows, func(window Item) bool { return window.Label != m.Overlay }))
	for round := range min(maxRounds, encoder.CeilDiv(enoughWindows, max(1, len(windows)))) {
		for i, window := range windows {
			key := func(kind string) string { return m.key(window, degrade.OverlayVersion, m.Window, m.Seed, round, kind) }
			made = append(made, altered(window, degradedWindows, Both, key(degradedWindows), m.degraded))
			if window.Label == m.Overlay || len(sounds) == 0 {
				continue
			}
			sound := pick(sounds, key(overlayUnder))
			// Each speaker is as likely as any other, or hours of speech would crowd out a few knocks and ticks.
			distractor := pick(pick(others, key("speaker")), key(distractorUnder))
			made = append(made,
				m.overlaid(window, sound, key(overlayUnder+sound.Key)),
				m.distracted(window, distractor, key(distractorUnder+distractor.Key)))
			if (i+round)%2 == 1 {
				continue
			}
			background := altered(window, backgroundAlone, Both, key(backgroundAlone), m.background)
			background.Label = m.rest
			made = append(made, background,
				altered(window, distractorUnder, Both, key(distractorUnder), m.over(m.noise)),
				altered(sound, overlayAlone, Both, key(overlayAlone+sound.Key), m.alone))
		}
	}
	return made
}

// bySpeaker groups windows, in the order in which their speakers first appear.
func bySpeaker(windows Items) (groups []Items) {
	places := map[string]int{}
	for _, window := range windows {
		if _, known := places[window.Speaker]; !known {
			places[window.Speaker], groups = len(groups), append(groups, nil)
		}
		groups[places[window.Speaker]] = append(groups[places[window.Speaker]], window)
	}
	return groups
}

// pick draws one of some values, by a key.
func pick[T any](values []T, key string) T { return values[checksum.Seed(key)%uint64(len(values))] }

// source makes a window's worth of a sound.
type source func(ctx context.Context, random *rand.Rand) ([]float32, error)

// overlaid lays the overlay under a window. The mixture has both for parents, and the overlay's label.
func (m mixer) overlaid(window, sound Item, key string) Item {
	item := altered(window, overlayUnder, Both, key, m.over(m.from(sound, m.overlay)))
	item.Label, item.Parents = sound.Label, slices.Concat(window.Parents, sound.Parents)
	return item
}

// distracted lays one window under another, whose label it keeps.
func (m mixer) distracted(window, distractor Item, key string) Item {
	item := altered(window, distractorUnder, Both, key, m.over(m.from(distractor, m.distractor)))
	item.Parents = slices.Concat(window.Parents, distractor.Parents)
	return item
}

func (m mixer) from(window Item, vary change) source {
	return func(ctx context.Context, random *rand.Rand) ([]float32, error) {
		samples, err := window.Samples(ctx)
		if err != nil {
			return nil, err
		}
		return vary(ctx, random, samples)
	}
}

// over returns the change that lays a sound under the samples. It is the same for the overlay and for a distractor.
func (m mixer) over(sound source) change {
	return func(ctx context.Context, random *rand.Rand, samples []float32) ([]float32, error) {
		under, err := sound(ctx, random)
		if err != nil {
			return nil, err
		}
		samples, err = m.unbroken(ctx, random, samples)
		if err != nil {
			return nil, err
		}
		mixed := degrade.Under(random, samples, under)
		if random.IntN(2) == 0 {
			return mixed, nil
		}
		return m.elsewhere(random, mixed)
	}
}

func (m mixer) varied(_ context.Context, random *rand.Rand, samples []float32) ([]float32, error) {
	return degrade.Varied(random, samples, m.Window)
}

// unbroken is varied, but a short clip loops without gaps, in which a sound under it would be too easy to hear.
func (m mixer) unbroken(ctx context.Context, random *rand.Rand, samples []float32) ([]float32, error) {
	return m.varied(ctx, random, degrade.Excerpt(random, samples, 3*m.Window/2))
}

// overlay is varied, and half the time has another texture.
func (m mixer) overlay(ctx context.Context, random *rand.Rand, samples []float32) ([]float32, error) {
	samples, err := m.varied(ctx, random, samples)
	if err != nil || random.IntN(2) == 0 {
		return samples, err
	}
	return degrade.Regrained(random, samples), nil
}

// distractor is varied, and one time in three cut into strokes, as few corpora hold typing.
func (m mixer) distractor(ctx context.Context, random *rand.Rand, samples []float32) ([]float32, error) {
	samples, err := m.varied(ctx, random, samples)
	if err != nil || random.IntN(3) > 0 {
		return samples, err
	}
	return degrade.Tapped(random, samples), nil
}

func (m mixer) alone(ctx context.Context, random *rand.Rand, samples []float32) ([]float32, error) {
	samples, err := m.overlay(ctx, random, samples)
	if err != nil {
		return nil, err
	}
	return m.elsewhere(random, samples)
}

// degraded is often unbroken too, so that this does not give a mixture away.
func (m mixer) degraded(ctx context.Context, random *rand.Rand, samples []float32) ([]float32, error) {
	vary := []change{m.varied, m.unbroken}[random.IntN(2)]
	samples, err := vary(ctx, random, samples)
	if err != nil {
		return nil, err
	}
	return m.elsewhere(random, samples)
}

func (m mixer) elsewhere(random *rand.Rand, samples []float32) ([]float32, error) {
	backgrounds, err := m.Noise.forTraining()
	return degrade.Elsewhere(random, samples, backgrounds), err
}

func (m mixer) noise(_ context.Context, random *rand.Rand) ([]float32, error) {
	backgrounds, err := m.Noise.forTraining()
	return backgrounds.Distractor(random, m.Window), err
}

// background replaces the samples with a distractor, or with noise alone. It tries a few times for noise with a
// signal, since a model is never asked about audio without one.
func (m mixer) background(_ context.Context, random *rand.Rand, _ []float32) ([]float32, error) {
	const retries = 5
	backgrounds, err := m.Noise.forTraining()
	if random.IntN(2) == 0 {
		return degrade.Elsewhere(random, backgrounds.Distractor(random, m.Window), backgrounds), err
	}
	noise := backgrounds.Alone(random, m.Window)
	for try := 0; try < retries && !m.Pauses.HasSignal(noise); try++ {
		noise = backgrounds.Alone(random, m.Window)
	}
	return noise, err
}
