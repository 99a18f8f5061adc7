package corpus

import (
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"soundbite/internal/plumbing/disk"
	"soundbite/internal/plumbing/filename"
)

// listAudio returns the audio under a folder, by slash-separated relative names in order.
func listAudio(root string) ([]string, error) {
	names, err := listFiles(root, "", nil, filename.IsAudio)
	if err == nil && len(names) == 0 {
		return nil, fmt.Errorf("%s holds no audio files", root)
	}
	return names, err
}

// listFiles follows links, except back to a folder above. It passes over hidden files, among them
// the ._NAME.wav that macOS leaves on other file systems.
func listFiles(root, folder string, above []os.FileInfo, wanted func(name string) bool) ([]string, error) {
	here, err := os.Stat(filepath.Join(root, folder))
	if err != nil || slices.ContainsFunc(above, func(info os.FileInfo) bool { return os.SameFile(info, here) }) {
		return nil, err
	}
	entries, err := os.ReadDir(filepath.Join(root, folder))
	if err != nil {
		return nil, err
	}
	var names []string
	for _, entry := range entries {
		name := path.Join(folder, entry.Name())
		switch {
		case strings.HasPrefix(entry.Name(), "."):
		case !entry.Type().IsRegular() && disk.IsFolder(filepath.Join(root, name)):
			below, err := listFiles(root, name, append(above, here), wanted)
			if err != nil {
				return nil, err
			}
			names = append(names, below...)
		case wanted(name):
			names = append(names, name)
		}
	}
	return names, nil
}

// locator finds the files that a manifest names.
type locator struct {
	root    string
	folders map[string]map[string][]string // folder -> a name, with or without its extension -> entries
	spelled map[string]string              // a folder as a manifest spells it -> as the disk does
}

// locate allows for backslashes, a missing extension and macOS's spelling of accents. A file that
// is not there keeps the path that it should have had.
func (l *locator) locate(name string) (string, error) {
	if literal := l.resolve(name); disk.Exists(literal) && !disk.IsFolder(literal) {
		return literal, nil
	}
	wanted := l.resolve(strings.ReplaceAll(name, `\`, "/"))
	folder := l.folder(filepath.Dir(wanted))
	switch found := l.entries(folder)[filename.Clean(filepath.Base(wanted))]; len(found) {
	case 0:
		return wanted, nil
	case 1:
		return filepath.Join(folder, found[0]), nil
	default:
		return "", fmt.Errorf("%s could be %s (write the whole name)", name, strings.Join(found, " or "))
	}
}

func locatorAt(root string) *locator {
	return &locator{root, map[string]map[string][]string{}, map[string]string{}}
}

// newLocator starts from the manifest's folder or, if the first files are not there, from the one
// folder in it that has them, as Common Voice's clips does.
func newLocator(root string, clips []Clip) *locator {
	hasFiles := func(l *locator) bool {
		return slices.ContainsFunc(clips[:min(len(clips), 20)], func(clip Clip) bool {
			path, err := l.locate(clip.File)
			return err != nil || disk.Exists(path)
		})
	}
	here := locatorAt(root)
	if hasFiles(here) {
		return here
	}
	var found []*locator
	entries, _ := os.ReadDir(root) // The files will be reported as missing.
	for _, entry := range entries {
		if below := locatorAt(filepath.Join(root, entry.Name())); !entry.Type().IsRegular() && hasFiles(below) {
			found = append(found, below)
		}
	}
	if len(found) == 1 {
		return found[0]
	}
	return here
}

// folder returns the spelling that a folder has on the disk, whose accents may be decomposed.
func (l *locator) folder(wanted string) string {
	if l.spelled[wanted] == "" {
		l.spelled[wanted] = wanted
		if above := filepath.Dir(wanted); above != wanted && !disk.Exists(wanted) {
			above = l.folder(above)
			entries, _ := os.ReadDir(above) // Its files will be reported as missing.
			for _, entry := range entries {
				if filename.Clean(entry.Name()) == filename.Clean(filepath.Base(wanted)) {
					l.spelled[wanted] = filepath.Join(above, entry.Name())
				}
			}
		}
	}
	return l.spelled[wanted]
}

func (l *locator) resolve(name string) string {
	if filepath.IsAbs(name) {
		return name
	}
	// Join would cancel a leading .. against the root, which is wrong if that is a link.
	if strings.HasPrefix(name, "..") {
		return l.root + "/" + name
	}
	return filepath.Join(l.root, name)
}

func (l *locator) entries(folder string) map[string][]string {
	if l.folders[folder] == nil {
		byName := map[string][]string{}
		entries, _ := os.ReadDir(folder) // Its files will be reported as missing.
		for _, entry := range entries {
			if name := filename.Clean(entry.Name()); filename.IsAudio(name) {
				byName[name] = append(byName[name], entry.Name())
				byName[filename.Stem(name)] = append(byName[filename.Stem(name)], entry.Name())
			}
		}
		l.folders[folder] = byName
	}
	return l.folders[folder]
}
