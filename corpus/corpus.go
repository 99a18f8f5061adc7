package corpus

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"soundbite/audio"
	"soundbite/internal/format/table"
)

// The partitions that a clip can be in, if it is in any.
const (
	Train = "train"
	Dev   = "dev"
	Test  = "test"
)

// Clip is one row of a corpus.
type Clip struct {
	// File is the name as it was written; Segment.Path is where the audio is.
	File string
	audio.Segment
	// Label is empty for an unlabelled clip.
	Speaker, Label, Partition, Text string
	// Columns holds every cell by its column's lower-case name. A column that goes by a synonym,
	// such as subject_id, is there under its standard name too.
	Columns map[string]string
	// Origin is where the row came from, as in "manifest.csv:14".
	Origin string

	// part is the one of several corpora that the row is from, or nil.
	part *Corpus
}

// HasChannels reports whether any clip is one channel of its file.
func HasChannels(clips []Clip) bool {
	return slices.ContainsFunc(clips, func(clip Clip) bool { return clip.Channel != audio.Mix })
}

// WithChannels adds a last column to a table that has a row for each clip, if any clip has a channel.
func WithChannels(clips []Clip, header []string, rows [][]string) ([]string, [][]string) {
	if !HasChannels(clips) {
		return header, rows
	}
	for i, clip := range clips {
		rows[i] = append(rows[i], clip.Channel.Cell())
	}
	return append(header, "channel"), rows
}

// Corpus is a list of clips.
type Corpus struct {
	Path string
	// Columns holds the lower-case column names, with each synonym replaced by its standard name.
	Columns []string
	Clips   []Clip
	// LeftOut holds the test rows of a run that does not use them. They must still not leak into the others.
	LeftOut []Clip
	// Notes are sentences for the user on what was assumed or left out.
	Notes []string

	// parts are the corpora that were read as this one, if there are several.
	parts    []*Corpus
	synonyms []string
	target   string
	group    []string
	// undecided names the labels that may stand for a missing one, of which Options.Map says nothing.
	undecided error
	// doubts says, for "label" or "speaker", that several columns could be it, unless the options choose.
	doubts map[string]error
}

// Options choose columns and rows.
type Options struct {
	// Target and Group name the columns that serve as label and speaker. Group may list several,
	// with commas between them; "file" makes each recording a speaker of its own.
	Target, Group string
	// Pattern says what the paths in a folder mean, as it does for [Scan].
	Pattern string
	// Labels names tables whose columns are joined by file name or by speaker. They may have wildcards.
	Labels []string
	// Where holds COLUMN=VALUE filters. A row must have one of the values given for each column.
	Where []string
	// Map holds OLD=NEW renamings of labels. *=NEW renames every other label.
	Map []string
}

// needColumns reports whether the options make sense only for a corpus, and not for loose audio.
func (o Options) needColumns() bool {
	return o.Target+o.Group+o.Pattern != "" || len(o.Labels)+len(o.Where)+len(o.Map) > 0
}

// column returns the key in Clip.Columns of a name as a user might type it, or "".
func (c *Corpus) column(name string) string {
	keys := slices.Concat(c.Columns, c.synonyms)
	if i := slices.IndexFunc(keys, func(key string) bool { return table.SameName(key, name) }); i >= 0 {
		return keys[i]
	}
	return ""
}

// Withholds reports whether a clip's label is not known, as opposed to there being nothing to label.
func (c *Corpus) Withholds(clip Clip) bool { return clip.Columns[c.target] == "?" }

// OtherColumns returns the columns that say something else of a clip than where it is, who speaks, or its label.
func (c *Corpus) OtherColumns() []string {
	own := slices.Concat([]string{"file", "start", "end", "partition", MadeFrom}, c.group)
	return slices.DeleteFunc(slices.Clone(c.Columns), func(column string) bool {
		differs := func(clip Clip) bool { return table.Loose(clip.Columns[column]) != table.Loose(clip.Columns[c.target]) }
		return slices.Contains(own, column) || !slices.ContainsFunc(c.Clips, differs)
	})
}

// GroupsByFile reports whether files stand in for speakers.
func (c *Corpus) GroupsByFile() bool { return slices.Equal(c.group, []string{"file"}) }

// Key returns the key in Clip.Columns of a name as a user might type it, or else the name.
func (c *Corpus) Key(name string) string { return cmp.Or(c.column(name), name) }

func (c *Corpus) noColumn(name, fix string) error {
	return fmt.Errorf("%s has no %s column, only %s (%s)", c.Path, name, strings.Join(c.Columns, ", "), fix)
}

// Require names every column that is missing. "speaker" and "label" mean the chosen group and
// target, and "speaker" also requires one in every labelled row. A row with neither speaker nor
// label, as in a challenge's test partition, is only ever predicted, and so passes.
func (c *Corpus) Require(columns ...string) error {
	var problems []error
	for _, name := range columns {
		switch {
		case name == "speaker":
			problems = append(problems, c.requireSpeakers())
		case name == "label":
			problems = append(problems, c.requireLabels())
		case c.column(name) == "":
			problems = append(problems, c.noColumn(name, "add it"))
		}
	}
	return errors.Join(problems...)
}

func (c *Corpus) requireLabels() error {
	if c.target == "" {
		return c.noColumn("label", "name the one to predict with --target")
	}
	if !slices.ContainsFunc(c.Clips, func(clip Clip) bool { return clip.Label != "" }) {
		return fmt.Errorf("%s: no row has a label (fill in the %s column)", c.Path, c.target)
	}
	return cmp.Or(c.doubts[c.target], c.undecided)
}

func (c *Corpus) requireSpeakers() error {
	if len(c.group) == 0 {
		return c.noColumn("speaker", "name the one that tells people apart with --group; or hold out whole recordings with --group file, or blocks of time with --split time:5")
	}
	fix := "add it, or hold out whole recordings with --group file, or whole corpora with --group corpus"
	if err := c.requireInEachPart(c.group, fix); err != nil {
		return err
	}
	if slices.Contains(c.group, "speaker") && c.doubts["speaker"] != nil {
		return c.doubts["speaker"]
	}
	// Among initials, NA is somebody's.
	initials := slices.ContainsFunc(c.Clips, func(clip Clip) bool {
		return len(clip.Speaker) == 2 && clip.Speaker != "NA" && !strings.ContainsAny(clip.Speaker, "0123456789")
	})
	var problems []error
	for _, clip := range c.Clips {
		if clip.Label != "" && (clip.Speaker == "" || table.LooksMissing(clip.Speaker) && (clip.Speaker != "NA" || !initials)) {
			problems = append(problems, fmt.Errorf("%s: %s has no speaker (fill in the %s column)", clip.Origin, clip.File, strings.Join(c.group, " and ")))
		}
	}
	return joinSome(problems)
}

// joinSome joins errors, leaving out those that would fill the screen.
func joinSome(problems []error) error {
	const shown = 20
	if len(problems) > shown {
		problems = append(problems[:shown], fmt.Errorf("and %d more", len(problems)-shown))
	}
	return errors.Join(problems...)
}
