package corpus

import (
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"soundbite/internal/disk"
	"soundbite/internal/filename"
	"soundbite/internal/lists"
	"soundbite/internal/table"
	"soundbite/internal/wording"
)

// readFolder reads a folder that has no manifest. Unless the options name tables, it joins the one
// table in the folder that names the audio files.
func readFolder(dir string, options Options) (*Corpus, error) {
	c, err := scan(dir, options.Pattern)
	if err != nil || len(options.Labels) > 0 {
		return c, err
	}
	var ofFiles []*labelTable
	var others []string
	for _, path := range tablesIn(dir) {
		if labels, err := c.readLabels(path); err == nil && labels.key == "file" && labels.column("predicted") == "" && c.isNamedIn(labels) {
			ofFiles = append(ofFiles, labels)
		} else if !strings.EqualFold(filepath.Ext(path), ".txt") {
			others = append(others, path)
		}
	}
	unread := ""
	if len(others) > 0 {
		unread = "These tables are not read, unless --labels names them: " + wording.Listed(others)
	}
	switch {
	case len(ofFiles) > 1:
		paths := lists.Map(ofFiles, func(labels *labelTable) string { return labels.Path })
		return nil, fmt.Errorf("several tables name the audio in %s: %s (choose one or more with --labels)", dir, wording.Listed(paths))
	case len(ofFiles) == 1:
		c.Notes = append(c.Notes, "The columns come from "+ofFiles[0].Path+".")
		err = c.joinByFile(ofFiles[0])
	case options.Pattern == "":
		example := c.Clips[0].File
		return nil, fmt.Errorf("%s has no %s, nor a table that names its audio files. Say what a path such as %s means, as in --pattern '%s'. %s",
			dir, manifestName, example, suggestPattern(example), unread)
	}
	if unread != "" {
		c.Notes = append(c.Notes, unread)
	}
	return c, err
}

// tablesIn lists the tables in a folder, and in those of its folders that are named for metadata.
func tablesIn(dir string) (paths []string) {
	entries, _ := os.ReadDir(dir) // The scan has listed it.
	for _, entry := range entries {
		path, name := filepath.Join(dir, entry.Name()), strings.ToLower(entry.Name())
		switch {
		case strings.HasPrefix(name, "."), strings.HasPrefix(name, "~$"): // Excel's lock files
		case table.HasExtension(name):
			paths = append(paths, path)
		case entry.IsDir() && slices.ContainsFunc([]string{"meta", "lab", "annot"}, func(start string) bool { return strings.HasPrefix(name, start) }):
			paths = append(paths, tablesIn(path)...)
		}
	}
	return slices.DeleteFunc(paths, disk.IsFolder)
}

func (c *Corpus) isNamedIn(labels *labelTable) bool {
	pairs, problems := filename.Pair(c.files(), labels.files())
	return len(pairs)+len(problems) > 0
}

func (c *Corpus) files() []string {
	return lists.Distinct(lists.Map(c.Clips, func(clip Clip) string { return clip.File }))
}

// suggestPattern takes the last folder for the class, and the start of the name for the speaker.
func suggestPattern(file string) string {
	folder, name := path.Split(file)
	if at := strings.IndexAny(name, "_-"); at > 0 {
		name = "{speaker}" + name[at:at+1] + "*"
	} else {
		name = "{speaker}.*"
	}
	if folder == "" {
		return strings.Replace(name, "*", "{label}.*", 1)
	}
	return strings.Repeat("*/", strings.Count(folder, "/")-1) + "{label}/" + name
}
