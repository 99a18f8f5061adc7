package audio

import (
	"fmt"
	"math"
	"strconv"

	"soundbite/internal/format/table"
)

// endSlack is how many seconds a segment may pass the end of its file, as rounded times do. Kaldi allows as much.
const endSlack = 0.5

// Segment is a part of a file, in seconds. An End of 0 is the end of the file.
type Segment struct {
	Path       string
	Start, End float64
	Channel    Channel
	// Digest, unless it is empty, is what [Digest] returned for the file. Reading then fails if the
	// bytes that were decoded are any others.
	Digest string
}

// Channel is [Mix], or one channel of a recording.
type Channel int

// Mix is the average of all channels, unless they cancel: if the average is 20 dB below the loudest
// channel, it is that channel.
const Mix Channel = 0

// ChannelAt returns a single channel, counted from 0.
func ChannelAt(index int) Channel { return Channel(index + 1) }

// Index is the inverse of [ChannelAt], and -1 for [Mix].
func (c Channel) Index() int { return int(c) - 1 }

// Cell is the channel as a table holds it: counted from 0, and empty for [Mix].
func (c Channel) Cell() string {
	if c == Mix {
		return ""
	}
	return strconv.Itoa(c.Index())
}

// ReadSegment returns the segment that a table's row means, without a path.
func ReadSegment(columns table.SegmentColumns, row table.Row) (Segment, error) {
	s, err := columns.Read(row)
	return Segment{Start: s.Start, End: s.End, Channel: ChannelAt(s.Channel)}, err
}

// Key names a segment's audio by the digest of its file.
func (s Segment) Key(digest string) string {
	key := fmt.Sprintf("%s-%v-%v", digest, s.Start, s.End)
	if s.Channel != Mix {
		key += fmt.Sprintf("-channel%d", s.Channel.Index())
	}
	return key
}

// span returns the segment's first frame and its length within a recording.
func (s Segment) span(frames int64, rate int) (first, count int64, err error) {
	seconds := float64(frames) / float64(rate)
	if !(s.Start >= 0 && (s.End == 0 || s.End > s.Start)) {
		return 0, 0, fmt.Errorf("%g s to %g s is not a segment (give a start, then a later end)", s.Start, s.End)
	}
	if last := max(s.Start, s.End); last > seconds+endSlack || s.Start > 0 && s.Start >= seconds {
		return 0, 0, fmt.Errorf("it lasts %.3f s, but the segment reaches %g s (give start and end in seconds; "+
			"if they refer to the recording that this file was cut from, rename those columns)", seconds, last)
	}
	first = int64(math.Round(s.Start * float64(rate)))
	if s.End > 0 {
		frames = min(frames, int64(math.Round(s.End*float64(rate))))
	}
	return first, frames - first, nil
}
