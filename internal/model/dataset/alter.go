package dataset

import (
	"context"
	"math/rand/v2"
	"slices"

	"soundbite/internal/ground/activity"
	"soundbite/internal/part/degrade"
	"soundbite/internal/plumbing/checksum"
)

// Copies is the Kind of the degraded copies that are trained on.
const Copies = "degraded copies"

// Alterations say which items are made from the recorded clips.
type Alterations struct {
	// Overlay is the class that is mixed under the others, if any, and Seed picks what is mixed with what.
	Overlay string
	Seed    int
	// Window is the number of samples in a mixture.
	Window int
	// Copies is how many degraded copies each training clip gets.
	Copies int
	// Pauses cuts pauses out before a clip is degraded, unless clips are taken whole.
	Pauses     activity.Rule
	WholeClips bool
	// Stress asks for every clip under each of degrade.Conditions, which is then its Kind.
	Stress bool
	Noise  Noise
}

// Alter returns the recorded clips, followed by the items that are made from them. No audio is made yet.
// Those that are only scored come last, so that a row means the same among the trainable items as among all.
func Alter(clips Items, a Alterations) (Items, error) {
	mixed, err := mixtures(clips, a)
	if err != nil {
		return nil, err
	}
	return slices.Concat(clips, mixed, copies(clips, a), stressed(clips, a)), nil
}

// change makes new samples from a clip's.
type change func(ctx context.Context, random *rand.Rand, samples []float32) ([]float32, error)

// altered returns an item that is made from a recorded clip, and has its label and speaker. The key seeds the change.
func altered(clip Item, kind string, role Role, key string, apply change) Item {
	item := clip
	item.Kind, item.Role, item.Key = kind, role, key
	item.Make = func(ctx context.Context) ([]float32, error) {
		samples, err := clip.Samples(ctx)
		if err != nil {
			return nil, err
		}
		return apply(ctx, rand.New(rand.NewPCG(checksum.Seed(key), 0)), samples)
	}
	return item
}

// key identifies a version of a clip by the clip's content, and by what else the version depends on.
func (a Alterations) key(clip Item, version ...any) string {
	return checksum.Of(degrade.Version, a.Pauses.Version(), checksum.Of(append(version, a.Noise.Key)...), clip.Key)
}

func copies(clips Items, a Alterations) (made Items) {
	degraded := func(_ context.Context, random *rand.Rand, samples []float32) ([]float32, error) {
		if !a.WholeClips { // or the part that is copied could be a pause
			samples = a.Pauses.Cut(samples)
		}
		backgrounds, err := a.Noise.forTraining()
		return degrade.Copy(random, samples, backgrounds), err
	}
	for number := range a.Copies {
		for _, clip := range clips {
			if IsTrainedOn(clip.Clip) {
				made = append(made, altered(clip, Copies, Training, a.key(clip, number, a.WholeClips), degraded))
			}
		}
	}
	return made
}

func stressed(clips Items, a Alterations) (made Items) {
	if !a.Stress {
		return nil
	}
	for _, condition := range degrade.Conditions {
		under := func(ctx context.Context, random *rand.Rand, samples []float32) ([]float32, error) {
			backgrounds, err := a.Noise.heldOut()
			if err != nil {
				return nil, err
			}
			return condition.Apply(ctx, random, samples, backgrounds)
		}
		for _, clip := range clips {
			made = append(made, altered(clip, string(condition), Scoring, a.key(clip, condition), under))
		}
	}
	return made
}
