package corpus

import (
	"cmp"
	"fmt"
	"path/filepath"
)

// Scan lists the audio under dir whose relative path fits a pattern, such as
// "{label}/{speaker}_*.wav"; an empty pattern takes all of it. The columns of the label tables are
// joined by file name or by speaker.
func Scan(dir, pattern string, labelTables ...string) (*Corpus, error) {
	c, err := scan(dir, pattern)
	if err != nil {
		return nil, err
	}
	if err := c.joinTables(labelTables); err != nil {
		return nil, err
	}
	return c, c.fill(Options{})
}

func scan(dir, text string) (*Corpus, error) {
	p, err := parsePattern(tidy(cmp.Or(text, "**/*")))
	if err != nil {
		return nil, err
	}
	names, err := listAudio(dir)
	if err != nil {
		return nil, err
	}
	c := &Corpus{Path: dir, Columns: append([]string{"file"}, p.columns()...)}
	var unmatched []string
	for _, name := range names {
		clip := wholeFile(name, filepath.Join(dir, name))
		if p.match(tidy(name), clip.Columns) {
			c.Clips = append(c.Clips, clip)
		} else {
			unmatched = append(unmatched, name)
		}
	}
	if len(c.Clips) == 0 {
		return nil, fmt.Errorf("--pattern %s fits no audio file in %s, where the first is %s", text, dir, names[0])
	}
	c.note(unmatched, "audio files that do not fit the pattern are left out")
	return c, nil
}

func (c *Corpus) note(names []string, what string) {
	if len(names) > 0 {
		c.Notes = append(c.Notes, fmt.Sprintf("%s: %d, such as %s", what, len(names), names[0]))
	}
}
