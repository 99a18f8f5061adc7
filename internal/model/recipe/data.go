package recipe

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"soundbite/corpus"
	"soundbite/internal/model/prediction"
)

// DefaultAugment is the number of degraded copies that a training clip gets.
const DefaultAugment = 1

const maxAugment = 100

// Data says what is learnt from: a corpus, its labels, and the altered clips that are made of it.
type Data struct {
	Corpus string `toml:"corpus,omitempty"`
	// Corpora are several that are used as one, together with Corpus if that is set.
	Corpora []string `toml:"corpora,omitempty"`
	// Test is another corpus, which becomes the test partition.
	Test string `toml:"test,omitempty"`
	Rows
	Partitions  []string `toml:"partitions,omitempty"`
	DropRepeats bool     `toml:"drop-repeats,omitempty"`

	Target string   `toml:"target,omitempty"`
	Map    []string `toml:"map,omitempty"`
	// Regress reads labels as numbers. The classifier svr implies it.
	Regress bool `toml:"regress,omitempty"`

	// Window, such as "3s", trains on windows of the clips.
	Window string `toml:"window,omitempty"`
	// Overlay is the class of a sound that can lie under the others, which then take its label.
	Overlay string `toml:"overlay,omitempty"`
	// Augment is the number of degraded copies of each training clip.
	Augment *int `toml:"augment,omitempty"`
	// Noise is a corpus of backgrounds, for all altered clips.
	Noise string `toml:"noise,omitempty"`
}

// Rows says which clips a corpus gives, and who speaks in them.
type Rows struct {
	// Pattern and Labels describe a corpus that is a folder of audio.
	Pattern string   `toml:"pattern,omitempty"`
	Labels  []string `toml:"labels,omitempty"`
	Group   string   `toml:"group,omitempty"`
	Where   []string `toml:"where,omitempty"`
	SkipBad bool     `toml:"skip-bad,omitempty"`
}

// CorpusOptions returns the choice of rows.
func (r Rows) CorpusOptions() corpus.Options {
	return corpus.Options{Pattern: r.Pattern, Labels: r.Labels, Group: r.Group, Where: slices.Clone(r.Where)}
}

// CorpusOptions returns the choice of rows and labels.
func (d Data) CorpusOptions() corpus.Options {
	options := d.Rows.CorpusOptions()
	options.Target, options.Map = d.Target, d.Map
	for _, partition := range d.Partitions {
		options.Where = append(options.Where, "partition="+strings.ToLower(partition))
	}
	return options
}

// AllCorpora returns the paths of Corpus and Corpora.
func (d Data) AllCorpora() []string {
	if d.Corpus == "" {
		return d.Corpora
	}
	return append([]string{d.Corpus}, d.Corpora...)
}

// LoadCorpus reads the corpora as one, with its choice of rows and labels.
func (d Data) LoadCorpus() (*corpus.Corpus, error) {
	if err := d.Rows.check(); err != nil {
		return nil, Usage(err)
	}
	d, err := d.withScales()
	if err != nil {
		return nil, err
	}
	return corpus.LoadAll(d.AllCorpora(), d.CorpusOptions())
}

// Windows returns those that are trained on, or none.
func (d Data) Windows() Windows {
	windows, _ := parseWindow(d.Window) // check refuses what does not parse
	return windows
}

// OnMappedScale reports whether a regression's targets are numbers that Map gave to classes.
func (d Data) OnMappedScale() bool { return d.Regress && len(d.Map) > 0 }

func (r Rows) check() error {
	for _, condition := range r.Where {
		if !strings.Contains(condition, "=") {
			return fmt.Errorf("--where %s: write it as COLUMN=VALUE", condition)
		}
	}
	return nil
}

func (d Data) check() error {
	if _, err := parseWindow(d.Window); err != nil {
		return err
	}
	switch {
	case d.Augment != nil && (*d.Augment < 0 || *d.Augment > maxAugment):
		return fmt.Errorf("--augment is from 0 to %d", maxAugment)
	case d.Test != "" && len(d.Partitions) > 0:
		return errors.New("--partitions would also pick among the rows of --test (leave it out)")
	case d.Overlay != "" && d.Window == "":
		return errors.New("--overlay mixes windows, so it needs --window")
	case d.Overlay != "" && d.Regress:
		return errors.New("--overlay names a class, so it takes neither --regress nor --classifier svr")
	}
	return d.Rows.check()
}

// withScales replaces each table in Map that `soundbite scale` wrote with its pairs.
func (d Data) withScales() (Data, error) {
	var pairs []string
	for _, entry := range d.Map {
		switch {
		case isScale(entry):
			scale, err := prediction.ReadScale(entry)
			if err != nil {
				return d, err
			}
			pairs = append(pairs, scale...)
		case strings.Contains(entry, "="):
			pairs = append(pairs, entry)
		default:
			return d, Usage(fmt.Errorf("--map %s: write it as OLD=NEW, or name a table such as scale.csv", entry))
		}
	}
	d.Map = pairs
	return d, nil
}

// isScale reads only the last part of a path, as a folder's name may hold "=".
func isScale(entry string) bool {
	if filepath.IsAbs(entry) {
		entry = filepath.Base(entry)
	}
	return !strings.Contains(entry, "=") && filepath.Ext(entry) != ""
}
