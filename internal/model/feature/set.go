package feature

import (
	"errors"
	"fmt"

	"soundbite/corpus"
	"soundbite/extract"
	"soundbite/internal/model/transform"
	"soundbite/internal/part/featurefile"
)

// Set is one item of a list of features.
type Set struct {
	// Name is the expression as it was typed, without ranges.
	Name string
	// Key identifies the set's values for given clips.
	Key    string
	Leaves []*extract.Leaf
	// Learns says that the set must be fitted on training clips.
	Learns bool

	members []node
	// needs lists the manifest's columns that it reads.
	needs []string
	// checksums identifies the weights that it depends on.
	checksums map[string]string
	// sequential says that its pooling gives a clip several rows.
	sequential bool
	tables     []*featurefile.Table
	// sketches are those of framecbp, which extraction needs before anything is fitted.
	sketches transform.State
	seed     uint64
	adapt    string
	// voices is what speakers are told apart by, for ByCluster.
	voices node
}

// Leaf returns the leaf that is all there is to the set, or nil.
func (s *Set) Leaf() *extract.Leaf {
	if only, ok := s.members[0].(leafNode); ok && len(s.members) == 1 {
		return only.Leaf
	}
	return nil
}

// Sequential reports whether a clip may have several rows: by its pooling, or as a table has for one of these.
func (s *Set) Sequential(clips []corpus.Clip) bool {
	if s.sequential {
		return true
	}
	for _, table := range s.tables {
		for _, clip := range clips {
			if rows, _ := table.Lookup(clip); rows.Rows > 1 { // loading the values reports a fault
				return true
			}
		}
	}
	return false
}

// LanguageModel is the name of its checksum.
const LanguageModel = "(language model)"

// Checksums identifies, by name, the encoders that the set taps and any language model.
func (s *Set) Checksums() map[string]string { return s.checksums }

// Adapt is "", BySpeaker or ByCluster.
func (s *Set) Adapt() string { return s.adapt }

// Members returns the number of classifiers that the set feeds: one, or one for each operand of vote.
func (s *Set) Members() int { return len(s.members) }

// Require checks that a corpus has the columns that the set reads.
func (s *Set) Require(c *corpus.Corpus) error {
	if err := c.Require(s.needs...); err != nil {
		return fmt.Errorf("%s: %w", s.Name, err)
	}
	return nil
}

// OfAudioAlone reports whether the set reads no table and no column of the manifest.
func (s *Set) OfAudioAlone() bool { return len(s.tables) == 0 && len(s.needs) == 0 }

// FromSamples refuses a set that needs more of a clip than its own samples.
func (s *Set) FromSamples() error {
	switch {
	case s.adapt != "":
		return errors.New("speaker adaptation (--adapt) needs a speaker's clips together, so it works on files only, and not on a pipe or on samples")
	case !s.OfAudioAlone():
		return fmt.Errorf("%s reads a table or a manifest's text, so it works on files only, and not on a pipe or on samples", s.Name)
	}
	return nil
}
