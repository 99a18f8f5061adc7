package audio

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strconv"
	"strings"
	"time"
)

// trackInfo is what ffmpeg's log says of the first audio track.
type trackInfo struct {
	codec string
	// start is how many seconds after its file the track starts.
	start float64
	// announced is the file's length by its header, or 0.
	announced float64
}

var (
	fileLine    = regexp.MustCompile(`^\[info\]   Duration: .*, start: (-?[\d.]+)`)
	lengthLine  = regexp.MustCompile(`^\[info\]   Duration: (\d+):(\d+):([\d.]+)`)
	audioLine   = regexp.MustCompile(`^\[info\]   Stream #0:\d+\S*: Audio: (?:.*, start (-?[\d.]+))?`)
	mappingLine = regexp.MustCompile(`^\[info\]   Stream #0:\d+ -> #0:0 \((\w+)`)
	errorLine   = regexp.MustCompile(`^(?:\[[^]]* @ [^]]*\] )*\[(?:error|fatal|panic)\] (.+)`)
	corruptLine = regexp.MustCompile(`\[warning\] .*corrupt`)
)

// readLog describes the track as soon as ffmpeg has chosen it, and returns the first error, which is the cause.
// It tells a live stream's damage of each fault.
func readLog(log io.Reader, described chan<- trackInfo, live *damage) (complaint string) {
	defer close(described)
	var info trackInfo
	var fileStart float64
	hasAudio := false
	for lines := bufio.NewReader(log); ; {
		text, _, err := lines.ReadLine()
		if err != nil {
			return complaint
		}
		line := string(text)
		if match := fileLine.FindStringSubmatch(line); match != nil {
			fileStart, _ = strconv.ParseFloat(match[1], 64)
		}
		if match := lengthLine.FindStringSubmatch(line); match != nil {
			length, _ := time.ParseDuration(match[1] + "h" + match[2] + "m" + match[3] + "s")
			info.announced = length.Seconds()
		}
		if match := audioLine.FindStringSubmatch(line); match != nil && !hasAudio {
			hasAudio = true
			if start, err := strconv.ParseFloat(match[1], 64); err == nil {
				info.start = start - fileStart
			}
		}
		if match := mappingLine.FindStringSubmatch(line); match != nil && info.codec == "" {
			info.codec = match[1]
			described <- info
		}
		match := errorLine.FindStringSubmatch(line)
		if match != nil && complaint == "" {
			complaint = match[1]
		}
		if live != nil && (match != nil || corruptLine.MatchString(line)) {
			live.mark()
		}
	}
}

func explain(complaint string) error {
	switch {
	case strings.Contains(complaint, "matches no streams"):
		return errors.New("it has no audio track")
	case strings.Contains(complaint, "not on whitelist"), strings.HasPrefix(complaint, "Error opening input: Invalid data"):
		return errors.New("it is damaged or is not audio (give a recording, such as a WAV, MP3 or M4A file)")
	case strings.Contains(complaint, "no decoder found"):
		return errors.New("neither libsndfile nor ffmpeg knows its encoding (export it again as 16-, 24- or 32-bit WAV)")
	}
	return fmt.Errorf("it is damaged or is not audio; ffmpeg says %q (copy it again, or convert it to WAV)", complaint)
}
