package split

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"golang.org/x/text/collate"
	"golang.org/x/text/language"

	"soundbite/corpus"
	"soundbite/internal/plumbing/lists"
)

// Folds hold out whatever a clip's Speaker names. The functions here put something else there, for a corpus that
// does not say who speaks. Sources holds a number for each clip, which the clips of one recording share.

// ByRecording names each clip's speaker after its recording, which is the first of that recording's files.
func ByRecording(clips []corpus.Clip, sources []int) []corpus.Clip {
	names := map[int]string{}
	for i, clip := range clips {
		file := cmp.Or(clip.Speaker, clip.File)
		names[sources[i]] = min(file, cmp.Or(names[sources[i]], file))
	}
	clips = slices.Clone(clips)
	for i := range clips {
		clips[i].Speaker = names[sources[i]]
	}
	return clips
}

// Parted gives the clips of a source that differ in a column sources of their own.
func Parted(sources []int, clips []corpus.Clip, column string) []int {
	type part struct {
		source int
		value  string
	}
	parted, firsts := make([]int, len(clips)), map[part]int{}
	for i, clip := range clips {
		own := part{sources[i], clip.Columns[column]}
		if _, seen := firsts[own]; !seen {
			firsts[own] = i
		}
		parted[i] = firsts[own]
	}
	return parted
}

// ByTime cuts what each recording has of each class into so many blocks, and names each clip's speaker after
// its block. Numeric labels are no classes. Clips in files of their own are taken to follow their names.
func ByTime(clips []corpus.Clip, sources []int, blocks int, numeric bool) []corpus.Clip {
	type stretch struct {
		label  string
		source int
	}
	var stretches []stretch
	rows := map[stretch][]int{}
	for _, row := range inOrderOfTime(clips) {
		key := stretch{clips[row].Label, sources[row]}
		if numeric {
			key.label = ""
		}
		if rows[key] == nil {
			stretches = append(stretches, key)
		}
		rows[key] = append(rows[key], row)
	}
	clips = slices.Clone(clips)
	turns := map[string]int{} // A stretch too short to fill every block starts where the class's last one ended.
	for _, key := range stretches {
		own := rows[key]
		for i, row := range own {
			block := i * blocks / len(own)
			if len(own) < blocks {
				block = turns[key.label] % blocks
				turns[key.label]++
			}
			if clips[row].Partition != corpus.Test {
				clips[row].Speaker = fmt.Sprintf("block %0*d", len(fmt.Sprint(blocks)), block+1)
			}
		}
	}
	return clips
}

// inOrderOfTime puts clip_9.wav before clip_10.wav, and the segments of a file by their start.
func inOrderOfTime(clips []corpus.Clip) []int {
	names, rows := collate.New(language.Und, collate.Numeric), lists.UpTo(len(clips))
	slices.SortStableFunc(rows, func(a, b int) int {
		x, y := clips[a], clips[b]
		return cmp.Or(names.CompareString(x.File, y.File), cmp.Compare(x.File, y.File), cmp.Compare(x.Start, y.Start))
	})
	return rows
}

// LoneClasses returns the classes whose training clips all have one speaker, or speakers that might all be one.
// No fold can both learn and score them.
func LoneClasses(clips []corpus.Clip, doubts Doubts) (lone []string) {
	d := divider{clips: clips}
	_, rest := d.cut(lists.UpTo(len(clips)), inPartition(corpus.Test))
	labelled, _ := d.cut(rest, isLabelled)
	byClass := d.rowsBy(labelOf, labelled)
	for _, class := range slices.Sorted(maps.Keys(byClass)) {
		if doubts.mightBeOne(d.rowsBy(speakerOf, byClass[class])) {
			lone = append(lone, class)
		}
	}
	return lone
}

// SpreadLoneClasses puts the clips of each lone class into blocks of time, so that the inner folds of a training
// can choose and calibrate on them.
func SpreadLoneClasses(clips []corpus.Clip, sources []int) []corpus.Clip {
	lone := LoneClasses(clips, nil)
	spread := ByTime(clips, sources, defaultInnerFolds, false)
	for i, clip := range clips {
		if !slices.Contains(lone, clip.Label) {
			spread[i] = clip
		}
	}
	return spread
}
