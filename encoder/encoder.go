// Package encoder defines what a source of frames offers: named taps, computed in one pass. Each
// subpackage is one family of networks.
package encoder

import (
	"fmt"
	"math"
	"slices"
	"time"

	"soundbite/matrix"
	"soundbite/torch"
)

// SampleRate is the rate, in Hz, of the audio that every encoder takes.
const SampleRate = 16000

// SampleTime is the time between two samples.
const SampleTime = time.Second / SampleRate

// CeilDiv returns a/b rounded up: how many frames or blocks of size b it takes to cover a.
func CeilDiv(a, b int) int { return (a + b - 1) / b }

// Encoder maps audio to frames at named taps. Opening one reads its geometry and does not load
// libtorch; weights go to a device when Encode first needs them there.
type Encoder interface {
	Info() Info
	// Frames returns how many frames a tap yields for a clip of so many samples.
	Frames(tap string, samples int, keepPadding bool) int
	// Encode runs a batch as far as its deepest tap. It is called on torch workers, concurrently.
	// A clip's frames do not depend on the other clips, and a long clip takes bounded memory.
	Encode(batch Batch, emit func(Piece))
	// Close frees the weights.
	Close() error
}

// Info describes an encoder.
type Info struct {
	// Family is "glu", "wav2vec2", "whisper", and so on.
	Family string
	// Checksum identifies the weights and all settings that change the frames.
	Checksum string
	// Version rises when the family's arithmetic changes, so that cached frames are not reused.
	Version    int
	MinSamples int
	// BatchSamples is how much audio makes an efficient batch on one core.
	BatchSamples int
	// Taps are the distinct taps, from the shallowest to the deepest.
	Taps []Tap
	// Default names the taps, in order, that make the features if the user names none.
	Default []string
	// Aliases maps other names, such as layer10, to a tap's.
	Aliases map[string]string
	// Alphabet is set if the network is a recogniser, which then has the tap Scores.
	Alphabet *Alphabet
}

// Depth returns a tap's place in Taps, or -1.
func (i Info) Depth(tap string) int {
	return slices.IndexFunc(i.Taps, func(t Tap) bool { return t.Name == tap })
}

// Layers names those of a network's numbered layers that lie between two shares of its depth.
func Layers(prefix string, depth int, from, to float64) (taps []string) {
	layer := func(share float64) int { return max(1, int(math.Round(share*float64(depth)))) }
	for i := layer(from); i <= layer(to); i++ {
		taps = append(taps, fmt.Sprint(prefix, i))
	}
	return taps
}

// Tap is one place where frames can be taken.
type Tap struct {
	Name  string
	Width int
	// Step is the time between frames, and Window the audio that one frame depends on. A tap with no
	// Step has a single frame that sums up the clip.
	Step, Window time.Duration
	// Columns names each of a frame's values, if they have names.
	Columns []string
}

// Scores is the tap that holds a recogniser's unnormalised score for each token.
const Scores = "scores"

// Alphabet says how to read a recogniser's scores.
type Alphabet struct {
	Tokens []string
	// Boundary is the token between words.
	Boundary int
	// Blank is CTC's blank, or -1 for ASG, whose tokens "1" and "2" repeat the letter before.
	Blank int
	// Transitions holds ASG's score for [to, from].
	Transitions matrix.Dense
}

// Batch is work for one call of Encode.
type Batch struct {
	// Clips are finite, and at least MinSamples long. A long one may be a mapped file, so it is neither copied
	// whole nor kept after the call.
	Clips [][]float32
	// Taps are names from Info.Taps.
	Taps []string
	// KeepPadding keeps the frames that the network computes beyond the ends of the audio.
	KeepPadding bool
	// Halvings is how many times to halve the audio that goes through the network at once, because that did not fit.
	Halvings int
	// Averaged has a function for each tap of which only means are wanted. It returns the end of the run
	// of a clip's frames that one frame is averaged in. Each frame of such a piece may then be the piece's mean.
	Averaged map[string]func(clip, frame int) (end int)
}

// Piece is a run of one clip's frames at one tap. A clip's pieces come in order, and without
// KeepPadding are cut at the same frames for every tap of one step.
type Piece struct {
	Clip int
	Tap  string
	// First is the place of the first frame in the clip.
	First int
	// Frames is float32 [frames, width]. It is valid during emit, and its values never change
	// afterwards, so a view of it can be kept.
	Frames torch.Tensor
}
