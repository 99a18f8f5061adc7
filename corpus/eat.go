package corpus

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// maxLabelTable is far above a label table's size, and below that of a table of features.
const maxLabelTable = 1 << 20

var errNoLabelTable = errors.New("no label table was found in it (join one with soundbite corpus scan --labels)")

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

func readEAT(dir string) (*Corpus, error) {
	c, err := scan(dir, eatAudioFolder(dir)+"/{partition}_*")
	if err != nil {
		return nil, err
	}
	labels, err := readEATLabels(dir)
	if err != nil {
		return nil, err
	}
	return c, c.join(labels)
}

// readEATLabels stacks the release's label tables. A table counts if "label" is in its path or it
// has speakers and labels, so that a submission left in the folder is not taken for the truth.
func readEATLabels(dir string) (*Corpus, error) {
	names, err := listFiles(dir, "", nil, isTable)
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
		labels, err := readLabels(path)
		if err != nil && named {
			return nil, err
		}
		if err == nil && labels.column("predicted") == "" && (named || labels.column("speaker") != "" && labels.column("label") != "") {
			all.addColumns(labels)
			all.Clips, used = append(all.Clips, labels.Clips...), append(used, path)
		}
	}
	if len(used) == 0 {
		return nil, fmt.Errorf("%s is laid out like iHEARu-EAT, but %w", dir, errNoLabelTable)
	}
	all.Path = strings.Join(used, " and ")
	return all, nil
}
