package record

import (
	"cmp"
	"slices"

	"soundbite/internal/judge/audit"
	"soundbite/internal/judge/score"
)

// Version is the format version of results.json.
const Version = 1

// Run is the content of results.json.
type Run struct {
	Version int `json:"version"`
	// Targets holds the run of each of several targets, with its Target and Folder. There is then no Headline.
	Targets []*Run `json:"targets,omitempty"`
	Target  string `json:"target,omitempty"`
	Folder  string `json:"folder,omitempty"`
	// Headline is the only system or, in a sweep, the one chosen on inner speaker folds.
	Headline System `json:"headline,omitzero"`
	// Systems are the members of the sweep, in the recipe's order.
	Systems []System `json:"systems,omitzero"`
	// Optimistic names the member that scores best on the held-out speakers themselves. It is
	// empty when there was nothing to choose.
	Optimistic string `json:"optimistic_best,omitempty"`
	// Adapted is "speaker" or "cluster" if held-out speakers' unlabelled clips were used to adapt.
	Adapted string `json:"adapted,omitempty"`
	// MappedScale says that a regression's targets were given to classes, perhaps by the same speakers' confusions.
	MappedScale bool `json:"mapped_scale,omitempty"`
	// Notes say what a reader must know to trust the figures, such as rows that were left out.
	Notes   []string   `json:"notes,omitempty"`
	Skipped []Skipped  `json:"skipped,omitempty"`
	Made    Provenance `json:"made"`
	// AboveChance, Decisions, Shortcuts and Covariates are of the headline's Main score.
	AboveChance *audit.Chance     `json:"above_chance,omitempty"`
	Decisions   *score.Decisions  `json:"decisions,omitempty"`
	Shortcuts   audit.Shortcuts   `json:"shortcuts,omitzero"`
	Covariates  *audit.Covariates `json:"covariates,omitempty"`
	// TestAboveChance and TestDecisions are the test partition's, if that is not the Main score.
	TestAboveChance *audit.Chance    `json:"test_above_chance,omitempty"`
	TestDecisions   *score.Decisions `json:"test_decisions,omitempty"`
	// Stress holds the headline system's score under each kind of degradation.
	Stress []score.Group `json:"stress,omitempty"`
	// Mixtures holds its scores on the synthetic mixtures of --overlay. The headline is of real windows alone.
	Mixtures []score.Group `json:"mixtures,omitempty"`
	// Centres holds the distances between class means in the standardised features of the system
	// chosen most often, in the order of the classes.
	Centres [][]float64 `json:"class_centre_distances,omitempty"`
	// Predictive lists that system's features with the highest R² against a numeric target.
	Predictive []Predictive `json:"predictive_features,omitempty"`
}

// System is one combination of features, pooling and classifier, with its scores.
type System struct {
	// Name is file-safe; the system's predictions are in systems/Name/predictions.csv.
	Name       string `json:"name"`
	Features   string `json:"features,omitempty"`
	Pool       string `json:"pool,omitempty"`
	Classifier string `json:"classifier,omitempty"`
	// Tap is set if the features are a single tap, for the figure of scores by layer.
	Tap string `json:"tap,omitempty"`
	// Score is over the out-of-fold or dev predictions, and Test over the test partition's. Either
	// is nil if there are no such labelled rows.
	Score *score.Score `json:"score,omitempty"`
	Test  *score.Score `json:"test,omitempty"`
	// Seeds holds Score.Value for each seed, if there are several. All else is of the first seed.
	Seeds []float64 `json:"seeds,omitempty"`
	// Choices lists what the inner folds chose in each outer fold.
	Choices []Choice `json:"choices,omitempty"`
	// Losses holds, for each fold, a network's mean training loss in each epoch.
	Losses [][]float64 `json:"losses,omitempty"`
}

// Choice is what one fold selected without its held-out speakers.
type Choice struct {
	Fold    string `json:"fold"`
	System  string `json:"system"`
	Setting string `json:"setting,omitempty"`
}

// Skipped is a clip that --skip-bad left out.
type Skipped struct {
	File  string `json:"file"`
	Cause string `json:"cause"`
}

// Predictive is one feature's R² with the target.
type Predictive struct {
	Feature string  `json:"feature"`
	R2      float64 `json:"r2"`
}

// Provenance says how a run was made.
type Provenance struct {
	Soundbite string `json:"soundbite"`
	Libtorch  string `json:"libtorch"`
	Device    string `json:"device"`
	Corpus    string `json:"corpus"`
	// Corpora lists them all if there are several, of which Corpus is the first.
	Corpora []string `json:"corpora,omitempty"`
	Split   string   `json:"split"`
	// HeldOut says what the folds hold out. Run.HoldOut sets it.
	HeldOut score.HeldOut `json:"held_out,omitempty"`
	// Encoders maps each encoder to the checksum of its weights.
	Encoders map[string]string `json:"encoders,omitempty"`
	Seconds  float64           `json:"seconds"`
	// Recipe is the text of recipe.toml.
	Recipe string `json:"recipe"`
}

// Main returns the held-out score or, without one, the test partition's. It may be nil.
func (s System) Main() *score.Score { return cmp.Or(s.Score, s.Test) }

// Best returns the member of the sweep that Optimistic names, or nil.
func (r *Run) Best() *System {
	for i, system := range r.Systems {
		if r.Optimistic != "" && system.Name == r.Optimistic && system.Main() != nil {
			return &r.Systems[i]
		}
	}
	return nil
}

// HoldOut records what the folds held out, in the provenance and in every score. Call it once those are set.
func (r *Run) HoldOut(what score.HeldOut) {
	r.Made.HeldOut = what
	for _, scored := range r.scores() {
		// A score has seen for itself if files stand in for its speakers.
		if what != score.Speakers && what != "" {
			scored.HeldOut = what
		}
	}
	for _, target := range r.Targets {
		target.HoldOut(what)
	}
}

// HeldOut returns what the folds held out.
func (r *Run) HeldOut() score.HeldOut {
	if main := r.Headline.Main(); main != nil {
		return cmp.Or(main.HeldOut, r.Made.HeldOut)
	}
	return r.Made.HeldOut
}

// scores returns those of the run's systems and decisions.
func (r *Run) scores() []*score.Score {
	all := []*score.Score{r.Headline.Score, r.Headline.Test}
	for _, system := range r.Systems {
		all = append(all, system.Score, system.Test)
	}
	for _, decisions := range []*score.Decisions{r.Decisions, r.TestDecisions} {
		if decisions != nil {
			all = append(all, decisions.Score)
		}
	}
	return slices.DeleteFunc(all, func(scored *score.Score) bool { return scored == nil })
}

// Advantages returns what the run knew beyond the clip that it predicted.
func (r *Run) Advantages() score.Advantages {
	return score.Advantages{Adapted: r.Adapted, MappedScale: r.MappedScale, HeldOut: r.HeldOut()}
}
