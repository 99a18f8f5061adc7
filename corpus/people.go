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
			return fmt.Errorf("%s has a row for each person, but nothing says whose each recording is (add a --pattern with {speaker}, such as '%s')",
				path, suggestPattern(c.Clips[0].File))
		}
		people, matched := newRoster(before, key, labels.Clips), false
		for i, clip := range before {
			for _, row := range people.rowsOf(clip) {
				problems, listed[i], matched = append(problems, c.Clips[i].take(row)...), true, true
			}
		}
		if !matched {
			return fmt.Errorf("%s names no %s of the recordings, such as %q (write the same ids in both places)", path, key, before[0].Columns[key])
		}
		labels.Notes = nil
		c.addColumns(labels.Corpus)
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
	rows, cohorts, cohort := r.rows[r.id(clip)], r.cohorts[r.id(clip)], r.cohort(clip)
	if !r.covered[cohort] && len(rows) < len(cohorts) && slices.ContainsFunc(slices.Collect(maps.Keys(cohorts)), func(other string) bool { return r.covered[other] }) {
		return nil
	}
	narrow := func(like Clip) {
		if fitting := slices.DeleteFunc(slices.Clone(rows), func(row Clip) bool { return like.conflictsWith(row) != nil }); len(fitting) > 0 {
			rows = fitting
		}
	}
	if len(rows) > 1 {
		if narrow(clip); len(cohorts) > 1 {
			narrow(Clip{Columns: r.typical[cohort]})
		}
	}
	return rows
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
	return fmt.Sprintf("Each speaker has one class, except %s. Each of these ids is kept on one side of every split. If it was given to two people, pass --group %s,%s.",
		wording.Listed(mixed), c.target, strings.Join(c.group, ","))
}
