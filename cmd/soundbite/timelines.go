package main

import (
	"fmt"
	"path/filepath"
	"strings"

	"soundbite/corpus"
	"soundbite/internal/plumbing/disk"
	"soundbite/internal/plumbing/filename"
)

var timelineExtensions = map[string]string{"textgrid": ".TextGrid", "eaf": ".eaf", "audacity": ".txt"}

// noFile matches nothing, so a timeline replaces no file without --overwrite: the user may have corrected it.
const noFile = `[^\s\S]`

// timelineFile is where one recording's timeline goes.
type timelineFile struct {
	recording corpus.Clip
	to        destination
}

// timelineFiles checks a destination for each recording of some clips, whose paths are absolute. If out is a
// folder, each is named after its recording, in subfolders like theirs, so that train can pair them.
func timelineFiles(clips []corpus.Clip, format, out string) (files []timelineFile, err error) {
	recordings, err := oneClipOfEach(clips)
	if err != nil {
		return nil, err
	}
	if !disk.IsFolder(out) && !strings.HasSuffix(out, string(filepath.Separator)) {
		if len(recordings) > 1 {
			return nil, fmt.Errorf("--format %s holds one recording, and there are %s and %s (give a folder, as in --out found/)",
				format, recordings[0].File, recordings[1].File)
		}
		to, err := newDestination(out, noFile)
		return []timelineFile{{recordings[0], to}}, err
	}
	root, stems := commonFolder(recordings), map[string]int{}
	for _, recording := range recordings {
		stems[filename.Stem(recording.Path)]++
	}
	for _, recording := range recordings {
		name := filename.Stem(recording.Path)
		if stems[name] > 1 {
			name = recording.Path
		}
		to, err := newDestination(filepath.Join(out, strings.TrimPrefix(name, root)+timelineExtensions[format]), noFile)
		if err != nil {
			return nil, err
		}
		files = append(files, timelineFile{recording, to})
	}
	return files, nil
}

func oneClipOfEach(clips []corpus.Clip) (recordings []corpus.Clip, err error) {
	firsts := map[string]corpus.Clip{}
	for _, clip := range clips {
		first, seen := firsts[clip.Path]
		switch {
		case !seen:
			firsts[clip.Path], recordings = clip, append(recordings, clip)
		case first.Channel != clip.Channel:
			return nil, fmt.Errorf("a timeline holds one channel, and several of %s are listed (take each by itself)", clip.File)
		}
	}
	return recordings, nil
}

// commonFolder returns the deepest folder that holds all the recordings.
func commonFolder(recordings []corpus.Clip) string {
	folder := filepath.Dir(recordings[0].Path)
	for _, recording := range recordings {
		for folder != filepath.Dir(folder) && !strings.HasPrefix(recording.Path, folder+string(filepath.Separator)) {
			folder = filepath.Dir(folder)
		}
	}
	return folder
}
