package corpus

import (
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"soundbite/internal/format/table"
	"soundbite/internal/plumbing/lists"
	"soundbite/internal/plumbing/wording"
)

// joinByPerson gives each clip the cells of its speaker's row in each table.
func (c *Corpus) joinByPerson(paths []string) error {
	var problems []error
	listed := make([]bool, len(c.Clips))
	// Who is who is settled before any table adds to the clips.
	before := lists.Map(c.Clips, func(clip Clip) Clip { clip.Columns = maps.Clone(clip.Columns); return clip })
	own := *c
	for _, path := range paths {
		labels, err := own.readLabels(path)
		if err != nil {
			return err
		}
		key := own.column(labels.key)
		if key == "" {
			return fmt.Errorf("%s has a row for each person, but nothing says whose each recording is "+
				"(add a --pattern with {speaker}, such as '%s')",
				path, suggestPattern(c.Clips[0].File))
		}
		people, matched := newRoster(before, key, labels.Clips), false
		for i, clip := range before {
			for _, row := range people.rowsOf(clip) {
				problems, listed[i], matched = append(problems, c.Clips[i].take(row)...), true, true
			}
		}
		if !matched {
			return fmt.Errorf("%s names no %s of the recordings, such as %q "+
				"(write the same ids in both places)", path, key, before[0].Columns[key])
		}
		c.addColumns(labels.Corpus)
		notes, err := people.guesses(path, before)
		if err != nil {
			return err
		}
		c.Notes = append(c.Notes, notes...)
	}
	var unlisted []string
	for i, clip := range c.Clips {
		if !listed[i] && len(paths) > 0 {
			unlisted = append(unlisted, clip.File)
		}
	}
	c.note(unlisted, "recordings of people who are not in "+strings.Join(paths, " or "))
	return joinSome(problems)
}

// A roster finds people's rows in one table. Studies often number each cohort by itself, so an id
// that is in two cohorts may be two people.
type roster struct {
	key     string
	rows    map[string][]Clip          // by id
	cohorts map[string]map[string]bool // those that each id is in
	// covered marks the cohorts of which the table lists most people.
	covered map[string]bool
	// typical holds the cells, such as a diagnosis, that all of a cohort's plain rows share.
	typical map[string]map[string]string
}

func newRoster(clips []Clip, key string, rows []Clip) roster {
	r := roster{key, groupBy(rows, func(row Clip) string { return table.Loose(row.File) }),
		map[string]map[string]bool{}, map[string]bool{}, map[string]map[string]string{}}
	for cohort, members := range groupBy(clips, r.cohort) {
		ids, listed := groupBy(members, r.id), 0
		for id := range ids {
			if r.cohorts[id] == nil {
				r.cohorts[id] = map[string]bool{}
			}
			r.cohorts[id][cohort], listed = true, listed+min(1, len(r.rows[id]))
		}
		r.covered[cohort] = 2*listed > len(ids)
	}
	for id, cohorts := range r.cohorts {
		if len(cohorts) > 1 || len(r.rows[id]) != 1 {
			continue
		}
		for cohort := range cohorts {
			cells := r.rows[id][0].Columns
			if r.typical[cohort] == nil {
				r.typical[cohort] = maps.Clone(cells)
			}
			maps.DeleteFunc(r.typical[cohort], func(name, cell string) bool { return cells[name] != cell })
		}
	}
	return r
}

func (r roster) id(clip Clip) string { return table.Loose(clip.Columns[r.key]) }

// cohort is a clip's class and folder, less any part that is the speaker's own.
func (r roster) cohort(clip Clip) string {
	return clip.Columns["label"] + "/" + strings.ReplaceAll(path.Dir(clip.File), clip.Columns[r.key], "")
}

// rowsOf returns all of a person's rows, unless one of them is plainly the clip's.
func (r roster) rowsOf(clip Clip) []Clip {
	if r.isOfAnotherCohort(clip) {
		return nil
	}
	rows := r.rowsThatFit(clip)
	if len(r.cohorts[r.id(clip)]) > 1 {
		rows = narrow(rows, Clip{Columns: r.typical[r.cohort(clip)]})
	}
	return rows
}

// isOfAnotherCohort reports whether the table lists most of another cohort that has the clip's id, and not of its own.
func (r roster) isOfAnotherCohort(clip Clip) bool {
	cohorts := slices.Collect(maps.Keys(r.cohorts[r.id(clip)]))
	return !r.covered[r.cohort(clip)] && len(r.rows[r.id(clip)]) < len(cohorts) &&
		slices.ContainsFunc(cohorts, func(other string) bool { return r.covered[other] })
}

func (r roster) rowsThatFit(clip Clip) []Clip { return narrow(r.rows[r.id(clip)], clip) }

// narrow keeps the rows that do not contradict a clip, if there are any.
func narrow(rows []Clip, like Clip) []Clip {
	fitting := slices.DeleteFunc(slices.Clone(rows), func(row Clip) bool { return like.conflictsWith(row) != nil })
	if len(fitting) == 0 {
		return rows
	}
	return fitting
}

// guesses says how each id that is in several cohorts got its row, where nothing in the table settles that.
// It refuses a guess that gives two cohorts one row of several.
func (r roster) guesses(path string, clips []Clip) (notes []string, err error) {
	var withheld, inferred []string
	takenBy := map[string]string{} // the cohort that a row was inferred to be of
	for _, clip := range clips {
		id, cohort, rows := clip.Columns[r.key], r.cohort(clip), r.rowsOf(clip)
		switch fitting := r.rowsThatFit(clip); {
		case len(fitting) > 0 && len(rows) == 0:
			withheld = lists.AppendNew(withheld, id)
		case len(rows) < len(fitting):
			if other, taken := takenBy[rows[0].Origin]; taken && other != cohort {
				return nil, fmt.Errorf("%s has several rows for %s, and it is not clear which is that of %s "+
					"(add the column label, or give each person an id of their own)", path, id, clip.File)
			}
			inferred, takenBy[rows[0].Origin] = lists.AppendNew(inferred, id), cohort
		}
	}
	if len(withheld) > 0 {
		notes = append(notes, fmt.Sprintf("%s: an id that is in several groups is taken to mean the person in the group "+
			"that this table lists: %s", path, wording.Listed(withheld)))
	}
	if len(inferred) > 0 {
		notes = append(notes, fmt.Sprintf("%s: an id that has several rows takes the one that is like the rest of its group: %s",
			path, wording.Listed(inferred)))
	}
	return notes, nil
}

// reusedIDs points to the few speakers who have two classes where all others have one, or returns "".
func (c *Corpus) reusedIDs() string {
	counts, _ := countClasses(c.Clips)
	var mixed []string
	for _, speaker := range slices.Sorted(maps.Keys(counts)) {
		if classes := slices.Sorted(maps.Keys(counts[speaker])); len(classes) > 1 {
			mixed = append(mixed, speaker+" ("+strings.Join(classes, " and ")+")")
		}
	}
	if len(mixed) == 0 || 4*len(mixed) > len(counts) {
		return ""
	}
	return fmt.Sprintf("Each speaker has one class, except %s. Each of these ids is kept on one side of every split. "+
		"If it was given to two people, pass --group %s,%s.",
		wording.Listed(mixed), c.target, strings.Join(c.group, ","))
}
