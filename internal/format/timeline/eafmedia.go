package timeline

import (
	"cmp"
	"fmt"
	"net/url"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"soundbite/internal/plumbing/disk"
	"soundbite/internal/plumbing/filename"
)

// A link is a recording that an ELAN file names.
type link struct {
	path   string
	exists bool
	// origin is the time in the recording, in milliseconds, at which the annotations' time starts.
	origin float64
}

// links lists first the recording that the file is named after, then any that exist, and sound before video.
func (e eaf) links(eafPath string) (links []link) {
	for _, media := range e.Header.Media {
		links = append(links, media.locate(filepath.Dir(eafPath)))
	}
	named := stemOf(strings.TrimSuffix(eafPath, filepath.Ext(eafPath)))
	rank := func(l link) (rank int) {
		for _, drawback := range []bool{stemOf(l.path) != named, !l.exists, filename.IsVideo(l.path)} {
			rank *= 2
			if drawback {
				rank++
			}
		}
		return rank
	}
	slices.SortStableFunc(links, func(a, b link) int { return cmp.Compare(rank(a), rank(b)) })
	return links
}

// locate looks beside the file first, since corpora are moved. ELAN escapes its URLs only at times.
func (m eafMedia) locate(dir string) link {
	written := filename.Clean(strings.TrimPrefix(cmp.Or(m.URL, m.Relative), "file://"))
	found := link{origin: float64(m.Origin)}
	for _, place := range []string{filepath.Join(dir, path.Base(written)), filepath.Join(dir, m.Relative), written} {
		unescaped, _ := url.PathUnescape(place)
		for _, found.path = range []string{place, cmp.Or(unescaped, place)} {
			found.exists = filename.IsAudio(found.path) && disk.Exists(found.path)
			if found.exists {
				return found
			}
		}
	}
	return found
}

// chooseLink finds a recording by its name, or else by its stem, as one that was converted keeps that.
func chooseLink(links []link, recording string) (link, error) {
	if len(links) == 0 {
		return link{}, nil
	}
	if recording == "" {
		return links[0], nil
	}
	for _, nameOf := range []func(string) string{baseOf, stemOf} {
		if i := slices.IndexFunc(links, func(l link) bool { return nameOf(l.path) == nameOf(recording) }); i >= 0 {
			return links[i], nil
		}
	}
	if slices.ContainsFunc(links, func(l link) bool { return l.origin != links[0].origin }) {
		return link{}, fmt.Errorf("it links media with different offsets, and %s is none of them "+
			"(link it in ELAN)", recording)
	}
	return links[0], nil
}

func baseOf(name string) string { return path.Base(filename.Clean(name)) }

func stemOf(name string) string { return filename.Stem(baseOf(name)) }
