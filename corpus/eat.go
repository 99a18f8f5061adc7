package corpus

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"soundbite/internal/format/table"
)

// maxLabelTable is far above a label table's size, and below that of a table of features.
const maxLabelTable = 1 << 20

var errNoLabelTable = errors.New("no label table was found in it (name one with --labels)")

// eatAudioFolder returns the folder of train_N.wav and test_N.wav files: wav in the ComParE 2015
// release, audio in the EAT 2018 one, or "" if dir is neither.
func eatAudioFolder(dir string) string {
	for _, folder := range []string{"wav", "audio"} {
		entries, _ := os.ReadDir(filepath.Join(dir, folder)) // Without the folder, it is not this layout.
		if slices.ContainsFunc(entries, func(entry os.DirEntry) bool {
			return strings.HasPrefix(entry.Name(), "train_") || strings.HasPrefix(entry.Name(), "test_")
		}) {
			return folder
		}
	}
	return ""
}

func scanEAT(dir string) (*Corpus, error) { return scan(dir, eatAudioFolder(dir)+"/{partition}_*") }

func readEAT(dir string) (*Corpus, error) {
	c, err := scanEAT(dir)
	if err != nil {
		return nil, err
	}
	labels, err := c.readEATLabels(dir)
	if err != nil {
		return nil, err
	}
	return c, c.joinByFile(&labelTable{Corpus: labels, key: "file"})
}

// readEATLabels stacks the release's label tables. A table counts if "label" is in its path or it
// has speakers and labels, so that a submission left in the folder is not taken for the truth.
func (c *Corpus) readEATLabels(dir string) (*Corpus, error) {
	names, err := listFiles(dir, "", nil, table.HasExtension)
	if err != nil {
		return nil, err
	}
	all := &Corpus{}
	var used []string
	for _, name := range names {
		path, lower := filepath.Join(dir, name), strings.ToLower(name)
		if info, err := os.Stat(path); err != nil || info.Size() > maxLabelTable || strings.Contains(lower, "readme") {
			continue
		}
		named := strings.Contains(lower, "label")
		labels, err := c.readLabels(path)
		if err != nil && named {
			return nil, err
		}
		if err != nil || !labels.describesFiles() {
			continue
		}
		if named || labels.column("speaker") != "" && labels.column("label") != "" {
			all.addColumns(labels.Corpus)
			all.Clips, used = append(all.Clips, labels.Clips...), append(used, path)
		}
	}
	if len(used) == 0 {
		return nil, fmt.Errorf("%s is laid out like iHEARu-EAT, but %w", dir, errNoLabelTable)
	}
	all.Path = strings.Join(used, " and ")
	return all, nil
}

var (
	eatSpeaker = regexp.MustCompile(`(?i)^prob\d+$`)
	eatFood    = regexp.MustCompile(`(?i)^(no[_ ]?food|apple|banana|biscuit|crisp|haribo|nectarine)$`)
)

// nameEATColumns recognises iHEARu-EAT's speakers and foods by their values, because its tables
// may have no header.
func nameEATColumns(t *table.Table) {
	for row := range t.ValidRows() {
		for name, form := range map[string]*regexp.Regexp{"speaker": eatSpeaker, "label": eatFood} {
			i := slices.IndexFunc(row.Cells, form.MatchString)
			if i >= 0 && i != t.File && t.Columns[i] == "" && t.Column(name) < 0 {
				t.Columns[i] = name
			}
		}
	}
}
