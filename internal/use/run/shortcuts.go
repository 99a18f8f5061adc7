package run

import (
	"cmp"
	"math"
	"regexp"
	"slices"
	"strconv"

	"soundbite/audio"
	"soundbite/corpus"
	"soundbite/internal/format/table"
	"soundbite/internal/judge/audit"
	"soundbite/internal/judge/evaluate"
	pipeline "soundbite/internal/model"
	"soundbite/internal/model/prediction"
	"soundbite/internal/plumbing/lists"
	"soundbite/internal/plumbing/wording"
	"soundbite/internal/use/report"
)

// Shortcuts warns of those in a corpus, on the default split. It pools the partitions, and takes a file without
// a speaker for a speaker of its own.
func Shortcuts(c *corpus.Corpus, survey *corpus.Survey) []corpus.Problem {
	var clips []corpus.Clip
	for i, clip := range survey.Clips {
		if clip.Label != "" && survey.Faults[i] == nil {
			clip.Speaker, clip.Partition = cmp.Or(clip.Speaker, clip.Path), corpus.Train
			clips = append(clips, clip)
		}
	}
	classes := trainedLabels(clips)
	split, _ := evaluate.ParseSplit(evaluate.DefaultSplit(clips))
	if split.Numeric = table.Measurements(classes) && pointDecimals(clips) == nil; split.Numeric {
		classes = nil
	}
	folds, err := split.Divide(clips)
	if err != nil || len(classes) > maxClasses {
		return nil
	}
	found, like := audit.FindShortcuts(prediction.Table{Classes: classes, Rows: lists.Map(clips, pipeline.Unpredicted)}, cues(c, survey, clips), scoredFolds(folds, clips))
	return lists.Map(report.ShortcutWarnings(found, like), func(warning string) corpus.Problem {
		return corpus.Problem{Kind: "shortcut", Message: warning}
	})
}

// traits are the cues in the audio. Each is rounded to a step that a model could hear.
var traits = []struct {
	name string
	cell func(audio.Traits) string
}{
	{"duration", func(t audio.Traits) string { return wording.Fixed(t.Seconds, 2) }},
	{"level", func(t audio.Traits) string { return wording.Fixed(t.Level, 1) }},
	{"leading silence", func(t audio.Traits) string { return wording.Fixed(t.LeadingSilence, 2) }},
	{"noise floor", func(t audio.Traits) string { return wording.Fixed(t.NoiseFloor, 1) }},
	{"bandwidth", func(t audio.Traits) string { return wording.Fixed(t.Bandwidth, 0) }},
	{"sample rate", func(t audio.Traits) string { return strconv.Itoa(t.Rate) }},
	{"codec", func(t audio.Traits) string { return t.Codec }},
}

// cues returns the clips' traits, and their other columns.
func cues(c *corpus.Corpus, survey *corpus.Survey, clips []corpus.Clip) (all []audit.Attribute) {
	surveyed := map[string]audio.Traits{}
	for i, clip := range survey.Clips {
		if survey.Faults[i] == nil {
			surveyed[clip.Key(clip.Path)] = survey.Traits[i]
		}
	}
	for _, trait := range traits {
		all = append(all, audit.Attribute{Name: trait.name, Cells: lists.Map(clips, func(clip corpus.Clip) string {
			if found, ok := surveyed[clip.Key(clip.Path)]; ok {
				return trait.cell(found)
			}
			return ""
		})})
	}
	for _, column := range c.OtherColumns() {
		cue := audit.Attribute{Name: column, Cells: lists.Map(clips, func(clip corpus.Clip) string { return table.Given(clip.Columns[column]) })}
		if slices.ContainsFunc(all, func(other audit.Attribute) bool { return other.Name == column }) {
			cue.Name += " (column)"
		}
		if cue.Nominal = identifierName.MatchString(column) || counts(cue.Cells, clips); !detailsOneClass(cue.Cells, clips) {
			all = append(all, cue)
		}
	}
	return all
}

// Identifiers often run through one class and then the next, but no model hears their order. As mere names they
// tell nothing of a new speaker, while the id of a site or device still does.
var identifierName = regexp.MustCompile(`(^|[^a-z])(id|idx|index|no|nr|number|row|code|speaker|subject|patient|participant)$|^(x|\.\.\.\d+|unnamed.*|)$`)

// counts reports whether cells number the clips, or the speakers, with few gaps.
func counts(cells []string, clips []corpus.Clip) bool {
	values := lists.Distinct(cells)
	if len(values) != len(clips) && len(values) != len(lists.Distinct(lists.Map(clips, func(clip corpus.Clip) string { return clip.Speaker }))) {
		return false
	}
	low, high := math.MaxInt32, 0
	for _, cell := range values {
		number, err := strconv.Atoi(cell)
		if err != nil {
			return false
		}
		low, high = min(low, number), max(high, number)
	}
	return high-low < 2*len(values)
}

// detailsOneClass reports whether a column is filled in for one class alone, as the time since a diagnosis is.
func detailsOneClass(cells []string, clips []corpus.Clip) bool {
	labels := map[string]bool{}
	for i, clip := range clips {
		if cells[i] != "" && !table.LooksMissing(cells[i]) && clip.Label != "" {
			labels[clip.Label] = true
		}
	}
	return len(labels) < 2
}
