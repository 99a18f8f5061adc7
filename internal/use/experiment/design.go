package experiment

import (
	"cmp"
	"context"
	"slices"

	"soundbite/corpus"
	"soundbite/encoder"
	"soundbite/extract"
	"soundbite/internal/judge/score"
	"soundbite/internal/judge/split"
	"soundbite/internal/model"
	"soundbite/internal/model/dataset"
	"soundbite/internal/model/feature"
	"soundbite/internal/model/recipe"
	"soundbite/internal/plumbing/lists"
	"soundbite/internal/plumbing/progress"
)

// design is the work of evaluating or training for one target, as far as it is known before any audio is encoded.
type design struct {
	// plan has every default spelled out, so that it repeats the run.
	plan    recipe.Plan
	purpose purpose
	// targets names the columns of all the study's targets.
	targets []string

	corpus *corpus.Corpus
	// survey is nil in a dry run.
	survey *corpus.Survey
	items  dataset.Items

	split   split.Split
	heldOut score.HeldOut
	// systems[seed][i] is the sweep's system i.
	systems [][]model.System
	// silence is the leaf that tells items without a signal. It is nil if they are not told apart.
	silence *extract.Leaf
	notes   *progress.Notes
}

func newDesign(ctx context.Context, plan recipe.Plan, p purpose, encoders *model.Encoders, store dataset.Store) (design, error) {
	notes, threads := &progress.Notes{Log: store.Log}, store.Runtime.Threads()
	asked, err := askedSplit(plan)
	if err != nil {
		return design{}, err
	}
	c, err := loadCorpus(ctx, plan, p, asked, notes)
	if err != nil {
		return design{}, err
	}
	plan.System, err = encoders.WithDefaultFeatures(plan.System)
	if err != nil {
		return design{}, err
	}
	planner := encoders.Planner(plan.System, c.Columns)
	if err := checkSystems(plan, planner, c, notes); err != nil {
		return design{}, err
	}
	if err := checkSplit(plan, p, asked, c); err != nil {
		return design{}, err
	}

	// From here on, audio is read.
	examined, err := examine(ctx, plan, c, store, notes)
	if err != nil {
		return design{}, err
	}
	groups, err := group(ctx, plan, p, asked, examined, notes)
	if err != nil {
		return design{}, err
	}
	recorded, err := dataset.Record(ctx, threads, groups.clips)
	if err != nil {
		return design{}, err
	}
	plan.ClipLength, err = clipLength(ctx, plan, recorded, threads)
	if err != nil {
		return design{}, err
	}
	systems, err := compile(plan, *planner)
	if err != nil {
		return design{}, err
	}
	items, err := alter(ctx, plan, recorded, systems[0], threads)
	if err != nil {
		return design{}, err
	}

	d := design{
		plan: plan, purpose: p, corpus: c, survey: examined.Survey, items: items,
		split: completeSplit(plan, groups, c, chooses(systems[0])), heldOut: groups.heldOut, systems: systems, notes: notes,
	}
	d.plan.Split = cmp.Or(plan.Split, d.split.String())
	if !plan.WholeClips && slices.ContainsFunc(systems[0], hearsAudio) {
		d.silence = encoders.Silence
	}
	// The task is made again of the clips that prove usable. A fault in it should not wait that long, and
	// should name the manifest's first row that has it.
	_, err = layOut(d, lists.Pick(items, items.OfKind(dataset.Recorded)))
	return d, err
}

// loadCorpus reads the rows that the purpose has a use for, and checks the columns that the plan names.
func loadCorpus(ctx context.Context, plan recipe.Plan, p purpose, s split.Split, notes *progress.Notes) (*corpus.Corpus, error) {
	columns := slices.Concat(plan.By, plan.Covariates, []string{s.Column, plan.Unit})
	if p == toScore && s.Kind != split.Time {
		columns = append(columns, "speaker")
	}
	keepTest := p == toScore && (s.Kind == split.Partition || plan.Test != "")
	c, err := dataset.Load(ctx, plan.Data, keepTest, lists.Where(columns, func(name string) bool { return name != "" }))
	if err != nil {
		return nil, err
	}
	if err := checkClips(plan, c); err != nil {
		return nil, err
	}
	if p == toTrain { // where only adaptation to known speakers has a use for unlabelled clips
		c.Clips = lists.Where(c.Clips, func(clip corpus.Clip) bool {
			return clip.Label != "" || plan.Adapt == feature.BySpeaker && clip.Speaker != ""
		})
	}
	for _, note := range c.Notes {
		notes.Add("%s", note)
	}
	return c, nil
}

func examine(ctx context.Context, plan recipe.Plan, c *corpus.Corpus, store dataset.Store, notes *progress.Notes) (dataset.Examined, error) {
	if plan.DryRun {
		return dataset.Unexamined(c), nil
	}
	return store.Examine(ctx, c, plan.DropRepeats, notes)
}

// clipLength measures the training clips' typical length, unless the plan has one or needs none. A detector keeps
// the pauses, which is where a sound under speech is heard best.
func clipLength(ctx context.Context, plan recipe.Plan, recorded dataset.Items, threads int) (string, error) {
	if plan.WholeClips || plan.ClipLength != "" || plan.Overlay != "" || plan.DryRun {
		return plan.ClipLength, nil
	}
	length, err := dataset.TypicalLength(ctx, threads, recorded, plan.PauseRule())
	return length.String(), err
}

// compile returns the sweep's systems for each seed.
func compile(plan recipe.Plan, planner feature.Planner) (bySeed [][]model.System, err error) {
	planner.ClipLength = plan.Length()
	for range max(1, plan.Seeds) {
		systems, err := model.Systems(&planner, plan.AllGrids(), plan.Regress)
		if err != nil {
			return nil, err
		}
		bySeed = append(bySeed, systems)
		planner.Seed++
	}
	return bySeed, nil
}

// chooses reports whether there are several systems or settings.
func chooses(systems []model.System) bool {
	return len(systems) > 1 || len(systems[0].Classifier.Settings()) > 1
}

// alter adds the items that the plan asks for. Those have no rows in a table, and no text.
func alter(ctx context.Context, plan recipe.Plan, recorded dataset.Items, systems []model.System, threads int) (dataset.Items, error) {
	noise, err := dataset.OpenNoise(ctx, threads, plan.Noise)
	if err != nil {
		return nil, err
	}
	alterations := dataset.Alterations{
		Overlay: plan.Overlay, Seed: plan.Seed, Window: int(plan.Windows().Length / encoder.SampleTime),
		Pauses: plan.PauseRule(), WholeClips: plan.WholeClips, Stress: plan.Stress, Noise: noise,
	}
	if slices.ContainsFunc(systems, func(system model.System) bool { return system.Set.OfAudioAlone() }) {
		alterations.Copies = *plan.Augment
	}
	return dataset.Alter(recorded, alterations)
}

// leaves returns what the systems need of an item.
func (d design) leaves(item dataset.Item) (leaves []*extract.Leaf) {
	for _, system := range slices.Concat(d.systems...) {
		if item.Kind == dataset.Recorded || system.Set.OfAudioAlone() {
			leaves = lists.AppendNew(leaves, system.Leaves()...)
		}
	}
	if d.silence != nil && mayBeSilent(item) {
		leaves = append(leaves, d.silence)
	}
	return leaves
}

func hearsAudio(system model.System) bool { return len(system.Set.Leaves) > 0 }
