package run

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"

	"soundbite/encoder"
	"soundbite/extract"
	"soundbite/internal/ground/activity"
	"soundbite/internal/model/dataset"
	"soundbite/internal/part/degrade"
	"soundbite/internal/plumbing/checksum"
	"soundbite/internal/plumbing/lists"
)

// background is the class of background alone, unless one class is all that is not the overlay.
const background = "background"

// A corpus of fewer than enoughWindows is varied several times over, as a few mixtures teach little.
const enoughWindows, maxRounds = 450, 4

// mixer makes the windows that teach a model to hear the overlay, from those of the recordings.
type mixer struct {
	recorded *extract.Job
	overlay  string
	seed     uint64
	round    int
	noise    degrade.Backgrounds
	variants []extract.Variant
}

// mixOverlay adds windows to the recorded ones, if the plan has an overlay.
func (e *experiment) mixOverlay(noise dataset.Noise) (err error) {
	d := e.Dataset
	if d.Plan.Overlay == "" {
		return nil
	}
	if err := formTeams(d.Corpus, d.Plan.Overlay, e.split.Column); err != nil {
		return err
	}
	m := mixer{recorded: d.Job, overlay: d.Plan.Overlay, seed: checksum.Seed(d.Plan.Seed, noise.Key, degrade.Version)}
	if m.noise, _, err = noise.Split(); err != nil {
		return err
	}
	rest, sounds := slices.DeleteFunc(trainedLabels(d.Job.Clips), func(label string) bool { return label == m.overlay }), map[string][]int{}
	if len(rest) != 1 {
		rest = []string{background}
	}
	for _, i := range d.Job.Order {
		if clip := d.Job.Clips[i]; clip.Label == m.overlay {
			sounds[clip.Speaker] = append(sounds[clip.Speaker], i)
		}
	}
	for _, i := range d.Job.Order {
		m.add(i, d.Job.Clips[i].Label, "", nil)
	}
	labelled := slices.DeleteFunc(slices.Clone(d.Job.Order), func(i int) bool { return d.Job.Clips[i].Label == "" })
	for round := range min(maxRounds, encoder.CeilDiv(enoughWindows, len(labelled))) {
		m.round = round
		for n, i := range labelled {
			m.vary(i, sounds[d.Job.Clips[i].Speaker], rest[0], (n+round)%2 == 0)
		}
	}
	d.Job = extract.NewVariantJob(d.Runtime, d.Plan.Log, m.variants)
	return nil
}

// vary adds a degraded copy of a window. One of another class also lies over one of the sounds, and may lend
// its length to a sound alone and to background alone.
func (m *mixer) vary(window int, sounds []int, backgroundLabel string, alone bool) {
	label := m.recorded.Clips[window].Label
	m.add(window, label, "degraded", m.degraded)
	if label == m.overlay {
		return
	}
	if len(sounds) > 0 {
		sound := sounds[checksum.Seed(m.seed, m.round, m.recorded.Keys[window])%uint64(len(sounds))]
		m.add(window, m.overlay, "over", m.over(sound, true), sound)
		if alone {
			m.add(window, m.overlay, "replaced by", m.over(sound, false), sound)
		}
	}
	if alone {
		m.add(window, backgroundLabel, background, m.backgroundAlone)
	}
}

func (m *mixer) add(window int, label, kind string, change extract.Alteration, sounds ...int) {
	clip, key := m.recorded.Clips[window], m.recorded.Keys[window]
	if clip.Label = label; change != nil {
		key += "-" + checksum.Of(m.seed, m.round, kind, lists.Pick(m.recorded.Keys, sounds))
		for _, sound := range sounds {
			kind += " " + m.recorded.Clips[sound].File
		}
		clip.File += fmt.Sprintf(" (%s, %d)", kind, m.round+1)
	}
	variant := m.recorded.Altered(window, key, change)
	variant.Clip = clip
	m.variants = append(m.variants, variant)
}

// over makes a variation of an overlay's window, under the window or in its place.
func (m *mixer) over(sound int, mixed bool) extract.Alteration {
	return func(ctx context.Context, random *rand.Rand, samples []float32) ([]float32, error) {
		made, err := m.recorded.Read(ctx, sound)
		if err == nil {
			made, err = degrade.Varied(random, made, len(samples))
		}
		if err != nil {
			return nil, err
		}
		if mixed {
			if made = degrade.Under(random, samples, made); random.IntN(2) == 0 {
				return made, nil
			}
		}
		return m.degraded(ctx, random, made)
	}
}

func (m *mixer) degraded(_ context.Context, random *rand.Rand, samples []float32) ([]float32, error) {
	return degrade.Elsewhere(random, samples, m.noise), nil
}

// backgroundAlone prefers one with a signal, as no model is asked about the rest.
func (m *mixer) backgroundAlone(_ context.Context, random *rand.Rand, samples []float32) ([]float32, error) {
	noise := m.noise.Alone(random, len(samples))
	for tries := 0; tries < 5 && !activity.ByLoudness.HasSignal(noise); tries++ {
		noise = m.noise.Alone(random, len(samples))
	}
	return noise, nil
}
