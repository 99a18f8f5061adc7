package experiment

import (
	"math"
	"regexp"
	"slices"
	"strconv"

	"soundbite/audio"
	"soundbite/corpus"
	"soundbite/internal/format/table"
	"soundbite/internal/judge/audit"
	"soundbite/internal/plumbing/lists"
	"soundbite/internal/plumbing/wording"
)

// traits are the attributes of the audio. Each is rounded to a step that a model could hear.
var traits = []struct {
	name string
	cell func(audio.Traits) string
	// cut marks what a model does not hear if pauses are cut.
	cut bool
}{
	{name: "duration", cell: func(t audio.Traits) string { return wording.Fixed(t.Seconds, 2) }},
	{name: "level", cell: func(t audio.Traits) string { return wording.Fixed(t.Level, 1) }},
	{name: "leading silence", cell: func(t audio.Traits) string { return wording.Fixed(t.LeadingSilence, 2) }},
	{name: "noise floor", cell: func(t audio.Traits) string { return wording.Fixed(t.NoiseFloor, 1) }},
	{name: "bandwidth", cell: func(t audio.Traits) string { return wording.Fixed(t.Bandwidth, 0) }},
	{name: "sample rate", cell: func(t audio.Traits) string { return strconv.Itoa(t.Rate) }},
	{name: "codec", cell: func(t audio.Traits) string { return t.Codec }},
	{name: "seconds of pauses", cut: true, cell: func(t audio.Traits) string { return wording.Fixed(t.PauseSeconds, 2) }},
	{name: "share of pauses", cut: true, cell: func(t audio.Traits) string { return wording.Fixed(t.PauseShare(), 2) }},
	{name: "number of pauses", cut: true, cell: func(t audio.Traits) string { return strconv.Itoa(t.Pauses) }},
}

// attributes returns the clips' traits, and their other columns.
func attributes(c *corpus.Corpus, survey *corpus.Survey, clips []corpus.Clip) (all []audit.Attribute) {
	surveyed := map[string]audio.Traits{}
	for i, clip := range survey.Clips {
		if survey.Faults[i] == nil {
			surveyed[clip.Key(clip.Path)] = survey.Traits[i]
		}
	}
	for _, trait := range traits {
		cells := make([]string, len(clips))
		for i, clip := range clips {
			if found, ok := surveyed[clip.Key(clip.Path)]; ok {
				cells[i] = trait.cell(found)
			}
		}
		all = append(all, audit.Attribute{Name: trait.name, Cells: cells, Cut: trait.cut})
	}
	backgrounds := lists.Map(clips, func(clip corpus.Clip) []float32 { return surveyed[clip.Key(clip.Path)].Background })
	all = append(all, audit.Attribute{Name: "background", Vectors: backgrounds})
	for _, column := range c.OtherColumns() {
		attribute := audit.Attribute{Name: column, Cells: lists.Map(clips, func(clip corpus.Clip) string { return table.Given(clip.Columns[column]) })}
		if slices.ContainsFunc(all, func(other audit.Attribute) bool { return other.Name == column }) {
			attribute.Name += " (column)"
		}
		attribute.Nominal = identifierName.MatchString(column) || counts(attribute.Cells, clips)
		if !detailsOneClass(attribute.Cells, clips) {
			all = append(all, attribute)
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
