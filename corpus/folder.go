package corpus

import (
	"fmt"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"soundbite/internal/format/table"
	"soundbite/internal/plumbing/disk"
	"soundbite/internal/plumbing/filename"
	"soundbite/internal/plumbing/lists"
	"soundbite/internal/plumbing/wording"
)

// readFolder reads a folder that has no manifest. Unless the options name tables, it joins the one
// table in the folder that names the audio files. If there are still no labels, timelines give them.
func readFolder(dir string, options Options) (*Corpus, error) {
	c, err := scan(dir, options.Pattern)
	if err != nil {
		return nil, err
	}
	unread := ""
	if len(options.Labels) == 0 {
		if unread, err = c.joinOwnTable(); err != nil {
			return nil, err
		}
	}
	// A table of people may need the speakers that timelines bring, so it waits.
	ofPeople, err := c.joinFileTables(options.Labels)
	if err != nil {
		return nil, err
	}
	if c.column("label") == "" && c.column(options.Target) == "" {
		if err := c.joinOwnTimelines(); err != nil {
			return nil, err
		}
	}
	if example := c.Clips[0].File; len(c.Columns) == 1 && len(ofPeople) == 0 && options.Pattern == "" {
		return nil, fmt.Errorf("%s has no %s, nor a table that names its audio files. "+
			"Say what a path such as %s means, as in --pattern '%s'. %s",
			dir, manifestName, example, suggestPattern(example), unread)
	}
	if unread != "" {
		c.Notes = append(c.Notes, unread)
	}
	return c, c.joinByPerson(ofPeople)
}

func (c *Corpus) joinOwnTimelines() error {
	paths, err := Timelines(c.Path)
	isFilled := func(path string) bool {
		info, err := os.Stat(path)
		return err == nil && info.Size() > 0
	}
	if err != nil || !slices.ContainsFunc(paths, isFilled) {
		return err
	}
	return c.joinTimelines(paths)
}

// joinOwnTable returns a sentence on the tables that it does not join, if there are any.
func (c *Corpus) joinOwnTable() (unread string, err error) {
	selections, err := listFiles(c.Path, "", nil, table.IsRavenName)
	if err != nil {
		return "", err
	}
	selections = lists.Map(selections, func(name string) string { return filepath.Join(c.Path, name) })
	var ofFiles, exports []*labelTable
	var others []string
	for _, path := range lists.AppendNew(tablesIn(c.Path), selections...) {
		labels, err := c.readLabels(path)
		switch {
		case err != nil && table.IsRavenName(path):
			return "", err
		case err == nil && labels.tool != "":
			exports = append(exports, labels)
		case err == nil && labels.describesFiles() && c.isNamedIn(labels):
			ofFiles = append(ofFiles, labels)
		case !strings.EqualFold(filepath.Ext(path), ".txt"):
			others = append(others, path)
		}
	}
	if len(ofFiles) > 0 {
		others = append(others, lists.Map(exports, func(labels *labelTable) string { return labels.Path })...)
	}
	if len(others) > 0 {
		unread = "These tables are not read, unless --labels names them: " + wording.Listed(others)
	}
	if len(ofFiles) > 1 {
		paths := lists.Map(ofFiles, func(labels *labelTable) string { return labels.Path })
		return "", fmt.Errorf("several tables name the audio in %s: %s "+
			"(choose one or more with --labels)", c.Path, wording.Listed(paths))
	}
	if len(ofFiles) == 0 {
		return unread, c.joinExports(exports)
	}
	c.Notes = append(c.Notes, "The columns come from "+ofFiles[0].Path+".")
	return unread, c.joinByFile(ofFiles[0])
}

var metadataFolder = regexp.MustCompile(`^(meta|lab|annot)`)

// tablesIn lists the tables in a folder, and in those of its folders that are named for metadata.
func tablesIn(dir string) (paths []string) {
	entries, _ := os.ReadDir(dir) // The scan has listed it.
	for _, entry := range entries {
		path, name := filepath.Join(dir, entry.Name()), strings.ToLower(entry.Name())
		switch {
		case strings.HasPrefix(name, "."), strings.HasPrefix(name, "~$"): // Excel's lock files
		case table.HasExtension(name):
			paths = append(paths, path)
		case entry.IsDir() && metadataFolder.MatchString(name):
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
