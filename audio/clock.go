package audio

import (
	"bufio"
	"fmt"
	"io"
	"math"
	"sync"
)

// shortestGap is in seconds. Timestamps are rounded, and encoders delay their audio, by less.
const shortestGap = 0.1

// packetFormat makes ffmpeg list, for each packet, its first frame, its number of frames, its time in
// frames, and the rate.
const packetFormat = "{sn} {samp} {pts} {tb}"

// A clock finds the gaps in a track whose packets carry times, as a video's do: the track may start late, or pause.
// Audio whose times run backwards is kept.
//
// ffmpeg's own filter for this would hold a whole gap in memory, and fills in the whole past again
// when a track changes its rate.
type clock struct {
	mutex   sync.Mutex
	changed sync.Cond
	listed  int64 // how many frames the list has covered
	gaps    []gap // those that have not been taken
}

// A gap lies before a frame of the decoded audio.
type gap struct{ before, frames int64 }

// newClock follows ffmpeg's list of packets until that ends. The track starts so many seconds after its file does.
func newClock(packets io.Reader, start float64) *clock {
	c := &clock{}
	c.changed.L = &c.mutex
	go c.follow(packets, start)
	return c
}

func (c *clock) follow(packets io.Reader, start float64) {
	defer c.advance(math.MaxInt64, gap{})
	var shift, filled float64
	for lines := bufio.NewScanner(packets); lines.Scan(); {
		var first, count int64
		var position, rate float64
		if _, err := fmt.Sscanf(lines.Text(), "%d %d %g 1/%g", &first, &count, &position, &rate); err != nil {
			continue
		}
		// In MPEG's streams, ffmpeg counts from the start of the track instead of the file's.
		if late := math.Round(start*rate) - position; first == 0 && late > shortestGap*rate {
			shift = late
		}
		missing := position + shift - float64(first) - filled
		if missing <= shortestGap*rate {
			missing = 0
		}
		filled += missing
		c.advance(first+count, gap{first, int64(missing)})
	}
}

func (c *clock) advance(listed int64, found gap) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	c.listed = listed
	if found.frames > 0 {
		c.gaps = append(c.gaps, found)
	}
	c.changed.Broadcast()
}

// takeGap returns the next gap among so many frames, if there is one. ffmpeg lists a packet before it writes it.
func (c *clock) takeGap(frames int64) (gap, bool) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	for c.listed < frames {
		c.changed.Wait()
	}
	if len(c.gaps) == 0 || c.gaps[0].before >= frames {
		return gap{}, false
	}
	next := c.gaps[0]
	c.gaps = c.gaps[1:]
	return next, true
}

// filling returns a sink for the track's interleaved frames, which gives emit silence in each gap.
func (c *clock) filling(channels int, emit sink) sink {
	var done int64
	return func(block []float32) error {
		end := done + int64(len(block)/channels)
		for {
			next, found := c.takeGap(end)
			if !found {
				done = end
				return emit(block)
			}
			if before := int(next.before-done) * channels; before > 0 {
				if err := emit(block[:before]); err != nil {
					return err
				}
				block, done = block[before:], next.before
			}
			if err := emitSilence(next.frames, channels, emit); err != nil {
				return err
			}
		}
	}
}

func emitSilence(frames int64, channels int, emit sink) error {
	perBlock := int64(max(1, blockSamples/channels))
	zeros := make([]float32, perBlock*int64(channels))
	for ; frames > 0; frames -= perBlock {
		if err := emit(zeros[:min(frames, perBlock)*int64(channels)]); err != nil {
			return err
		}
	}
	return nil
}
