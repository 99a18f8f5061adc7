package corpus

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"soundbite/internal/table"
)

// LoadCross is Load with another corpus as the test partition, in place of any that the first has.
// The options apply to both. A speaker's name means a different person in each, so the test
// speakers' names get a prefix.
func LoadCross(path, testPath string, options Options) (*Corpus, error) {
	c, err := read(path)
	if err != nil {
		return nil, err
	}
	test, err := read(testPath)
	if err != nil {
		return nil, err
	}
	listed := len(c.Clips)
	c.Clips = slices.DeleteFunc(c.Clips, func(clip Clip) bool { return partitionOf(clip.Columns["partition"]) == Test })
	if left := listed - len(c.Clips); left > 0 {
		c.Notes = append(c.Notes, fmt.Sprintf("The %d test rows of %s are left out.", left, path))
	}
	group := test.column(cmp.Or(options.Group, "speaker"))
	for _, clip := range test.Clips {
		clip.Columns = maps.Clone(clip.Columns)
		clip.Columns["partition"] = Test
		if speaker := table.Given(clip.Columns[group]); speaker != "" {
			clip.Columns[group] = Test + ":" + speaker
		}
		c.Clips = append(c.Clips, clip)
	}
	c.addColumns(test)
	if c, err = c.apply(options); err != nil {
		return nil, err
	}
	if !slices.ContainsFunc(c.Clips, func(clip Clip) bool { return clip.Partition == Test }) {
		return nil, fmt.Errorf("no row of %s is left to test on (--where applies to both corpora)", testPath)
	}
	return c, nil
}
