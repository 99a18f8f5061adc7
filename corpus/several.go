package corpus

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"soundbite/audio"
	"soundbite/internal/format/table"
	"soundbite/internal/plumbing/disk"
	"soundbite/internal/plumbing/filename"
	"soundbite/internal/plumbing/lists"
	"soundbite/internal/plumbing/wording"
)

// corpusColumn says which of several corpora a clip is from.
const corpusColumn = "corpus"

// LoadAll is Load for several corpora as one, which gains the column "corpus". A speaker's name means one person
// in all of them, so that no split can leak. The options apply to all, except that Pattern describes the folders
// without a manifest, Labels the first corpus, and a filter those that have its column.
func LoadAll(paths []string, options Options) (*Corpus, error) {
	c, err := readAll(paths, options)
	if err != nil {
		return nil, err
	}
	return c.applyToLabelled(options)
}

func readAll(paths []string, options Options) (*Corpus, error) {
	if len(paths) == 1 {
		return read(paths[0], options)
	}
	isPlainFolder := func(path string) bool { return disk.IsFolder(path) && !hasManifest(path) }
	if options.Pattern != "" && !slices.ContainsFunc(paths, isPlainFolder) {
		return nil, errors.New("--pattern describes a folder without a manifest, and none of the corpora is one")
	}
	all := &Corpus{Path: strings.Join(paths, " + ")}
	for i, name := range corpusNames(paths) {
		own := options
		if !isPlainFolder(paths[i]) {
			own.Pattern = ""
		}
		if i > 0 {
			own.Labels = nil
		}
		part, err := read(paths[i], own)
		if err != nil {
			return nil, err
		}
		if len(part.Clips) == 0 {
			return nil, fmt.Errorf("%s lists no clips", part.Path)
		}
		all.addPart(part, name)
	}
	if err := all.completeLabels(options.Target); err != nil {
		return nil, err
	}
	all.completePartitions()
	all.dropListedTwice(options)
	all.tellFilesApart()
	return all, nil
}

// NameOf returns the short name of the corpus at a path, which is its folder's if the manifest has the usual name.
func NameOf(path string) string {
	return filepath.Base(strings.TrimSuffix(path, string(filepath.Separator)+manifestName))
}

// corpusNames gives each corpus its short name, or its path where two share one.
func corpusNames(paths []string) []string {
	return lists.Map(paths, func(path string) string {
		clashes := func(other string) bool { return other != path && NameOf(other) == NameOf(path) }
		if slices.ContainsFunc(paths, clashes) {
			return path
		}
		return NameOf(path)
	})
}

// addPart appends a corpus, whose columns take the spelling that they have in earlier ones.
func (c *Corpus) addPart(part *Corpus, name string) {
	columns := slices.Concat(part.Columns, part.synonyms)
	keys := lists.Map(columns, c.Key)
	for _, clip := range part.Clips {
		cells := maps.Clone(clip.Columns)
		for i, column := range columns {
			cells[keys[i]] = clip.Columns[column]
		}
		cells[corpusColumn] = cmp.Or(cells[corpusColumn], name)
		clip.Columns, clip.part = cells, part
		c.Clips = append(c.Clips, clip)
	}
	part.Columns = lists.AppendNew(lists.Map(part.Columns, c.Key), corpusColumn)
	for column, problem := range part.doubts {
		c.doubt(column, problem)
	}
	c.addColumns(part)
	c.parts = append(c.parts, part)
}

// lacks reports whether the clip is from one of several corpora, and that one has no such column.
func (c Clip) lacks(column string) bool { return c.part != nil && c.part.column(column) == "" }

func (c *Corpus) clipsOf(part *Corpus) []Clip {
	return lists.Where(c.Clips, func(clip Clip) bool { return clip.part == part })
}

// completeLabels refuses a corpus that has nothing to be learnt. One that lacks the target's column, as a timeline
// must, gives its labels instead if they are evidently of the same kind.
func (c *Corpus) completeLabels(asked string) error {
	target := c.column(cmp.Or(asked, "label"))
	if target == "" { // which fill or Require reports
		return nil
	}
	known := values(c.Clips, func(clip Clip) string { return table.Loose(clip.Columns[target]) })
	isKnown := func(clip Clip) bool { return slices.Contains(known, table.Loose(clip.Columns["label"])) }
	for _, part := range c.parts {
		if part.column(target) != "" {
			continue
		}
		clips := c.clipsOf(part)
		if !slices.ContainsFunc(clips, isKnown) {
			return part.noColumn(target, "give each corpus the column to predict; soundbite corpus scan writes a manifest")
		}
		for _, clip := range clips {
			clip.Columns[target] = clip.Columns["label"]
		}
		part.Columns = append(part.Columns, target)
		c.Notes = append(c.Notes, fmt.Sprintf("%s has no %s column, so its labels are taken for that.", part.Path, target))
	}
	return nil
}

// completePartitions has a corpus without partitions trained on, where others have some.
func (c *Corpus) completePartitions() {
	if c.column("partition") == "" {
		return
	}
	for _, part := range c.parts {
		if part.column("partition") != "" {
			continue
		}
		for _, clip := range c.clipsOf(part) {
			clip.Columns["partition"] = Train
		}
		part.Columns = append(part.Columns, "partition")
	}
}

// dropListedTwice merges the rows that two corpora have for one clip. Rows that disagree stay, to be refused as leaks.
func (c *Corpus) dropListedTwice(options Options) {
	deciding := append(c.groupColumns(options.Group), c.column(cmp.Or(options.Target, "label")), "speaker", "partition")
	disagree := func(a, b Clip) bool {
		return slices.ContainsFunc(deciding, func(column string) bool {
			return column != "file" && differ(table.Given(a.Columns[column]), table.Given(b.Columns[column]))
		})
	}
	var kept []Clip
	firsts := map[audio.Segment]Clip{}
	for _, clip := range c.Clips {
		place := clip.Segment
		place.Path = absolute(place.Path)
		first, seen := firsts[place]
		if !seen {
			firsts[place] = clip
		} else if first.part != clip.part && !disagree(first, clip) {
			first.take(clip) // The first row's other cells prevail.
			continue
		}
		kept = append(kept, clip)
	}
	if twice := len(c.Clips) - len(kept); twice > 0 {
		c.Notes = append(c.Notes, fmt.Sprintf("Clips that two corpora list are used once: %d.", twice))
	}
	c.Clips = kept
}

func absolute(path string) string {
	if full, err := filepath.Abs(path); err == nil {
		return full
	}
	return path
}

// tellFilesApart names a file by its path where its name in one corpus is that of another file in the next.
func (c *Corpus) tellFilesApart() {
	pathOf, ambiguous := map[string]string{}, map[string]bool{}
	for _, clip := range c.Clips {
		name, path := filename.Clean(clip.File), absolute(clip.Path)
		ambiguous[name] = ambiguous[name] || differ(pathOf[name], path)
		pathOf[name] = path
	}
	for i, clip := range c.Clips {
		if ambiguous[filename.Clean(clip.File)] {
			c.Clips[i].File, clip.Columns["file"] = clip.Path, clip.Path
		}
	}
}

// noteParts says what the user may not expect of several corpora, once their rows are chosen.
func (c *Corpus) noteParts(filters []string) {
	partOf, shared := map[string]*Corpus{}, map[string]bool{}
	for _, part := range c.parts {
		clips := c.clipsOf(part)
		if len(filters) > 0 && len(clips) == 0 {
			c.Notes = append(c.Notes, fmt.Sprintf("No row of %s has %s.", part.Path, strings.Join(filters, " and ")))
		}
		for _, speaker := range values(clips, bySpeaker) {
			if partOf[speaker] != nil && !c.GroupsByFile() {
				shared[speaker] = true
			}
			partOf[speaker] = part
		}
	}
	if len(shared) > 0 {
		c.Notes = append(c.Notes, fmt.Sprintf("A name in several corpora is taken for one speaker: %s. "+
			"If they are different people, pass --group %s,%s.",
			wording.Listed(slices.Sorted(maps.Keys(shared))), corpusColumn, strings.Join(c.group, ",")))
	}
}

// requireInEachPart names the first of several corpora that has labelled clips, and lacks one of some columns.
func (c *Corpus) requireInEachPart(columns []string, fix string) error {
	for _, clip := range c.Clips {
		for _, column := range columns {
			if clip.Label != "" && clip.lacks(column) && clip.Columns[column] == "" {
				return clip.part.noColumn(column, fix)
			}
		}
	}
	return nil
}
