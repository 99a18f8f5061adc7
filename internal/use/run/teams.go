package run

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"soundbite/corpus"
	"soundbite/internal/plumbing/lists"
	"soundbite/internal/plumbing/wording"
)

// maxTeams bounds the folds of an overlay, as each of its makers need not have one.
const maxTeams = 10

// formTeams makes one speaker of some who hold the overlay and some who hold the rest. Mixtures stay within
// a team, and so within one side of any fold. A team lies in one partition, and one value of the split's column.
func formTeams(c *corpus.Corpus, overlay, column string) error {
	var makers, others []string
	alone := len(lists.Distinct(lists.Map(slices.DeleteFunc(slices.Clone(c.Clips), func(clip corpus.Clip) bool { return clip.Label != overlay }),
		func(clip corpus.Clip) string { return clip.Speaker }))) == 1
	person := func(clip corpus.Clip) string {
		// Only train gets here with one maker, and its inner folds then hold out that maker's recordings.
		if clip.Speaker == "" || alone && clip.Label == overlay {
			return clip.File
		}
		return clip.Speaker
	}
	for _, clip := range c.Clips {
		if clip.Label == overlay {
			makers = append(makers, person(clip))
		} else if clip.Label != "" {
			others = append(others, person(clip))
		}
	}
	if len(makers) == 0 {
		return fmt.Errorf("--overlay %s is none of the labels of %s, which are %s", overlay, c.Path, wording.Listed(trainedLabels(c.Clips)))
	}
	makers, others = lists.Distinct(makers), lists.Distinct(others)
	side := map[string]string{}
	for _, clip := range c.Clips {
		side[person(clip)] = strings.TrimSpace(clip.Partition + " " + clip.Columns[column])
	}
	team := map[string]string{}
	for _, own := range lists.Distinct(slices.Collect(maps.Values(side))) {
		elsewhere := func(name string) bool { return side[name] != own }
		makers, others := slices.DeleteFunc(slices.Clone(makers), elsewhere), slices.DeleteFunc(slices.Clone(others), elsewhere)
		teams, dealt := max(1, min(len(makers), len(others), maxTeams)), 0
		deal := func(names []string) {
			for _, name := range names {
				if team[name] == "" {
					team[name], dealt = fmt.Sprintf("%s team %d", own, 1+dealt%teams), dealt+1
				}
			}
		}
		// Those who hold both come first, so that the rest of each kind goes to the teams that lack it.
		deal(slices.DeleteFunc(slices.Clone(makers), func(name string) bool { return !slices.Contains(others, name) }))
		both := dealt
		deal(makers)
		dealt = both
		deal(others)
	}
	for i, clip := range c.Clips {
		c.Clips[i].Speaker = cmp.Or(team[person(clip)], clip.Speaker)
	}
	return nil
}
