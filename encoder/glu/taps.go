package glu

import (
	"encoding/binary"
	"fmt"
	"strings"
	"time"

	"soundbite/encoder"
	"soundbite/internal/plumbing/checksum"
	"soundbite/matrix"
)

const version = 2

// letters are the tokens of the LibriSpeech recipes. No checkpoint stores its own.
const letters = "|'abcdefghijklmnopqrstuvwxyz12"

func (c *checkpoint) describe() encoder.Info {
	last := len(c.layers)
	info := encoder.Info{
		Family: "glu", Checksum: c.checksum(), Version: version, MinSamples: frameLength, BatchSamples: batchFrames * frameStep,
		Aliases: map[string]string{}, Alphabet: c.alphabet(),
		Default: encoder.Layers("conv", last-1, 3./18, 8./18), // those that Sertolli et al. tap
	}
	// Each tap also gets the numbers of the GPU checkpoint's modules that give its values: reshaping,
	// copying and dropout change nothing.
	add := func(name string, width, modules int) {
		window := time.Duration((c.field(stageOf(len(info.Taps)))-1)*frameStep+frameLength) * encoder.SampleTime
		info.Taps = append(info.Taps, encoder.Tap{Name: name, Width: width, Step: frameStep * encoder.SampleTime, Window: window})
		for range modules {
			info.Aliases[fmt.Sprint("layer", len(info.Aliases)+1)] = name
		}
	}
	add("input", c.front.bands, 3)
	for i, l := range c.layers[:last-1] {
		add(fmt.Sprint("conv", i+1), l.out, 1)
		add(fmt.Sprint("glu", i+1), l.out/2, 2)
	}
	add(encoder.Scores, c.layers[last-1].out, 4)
	info.Aliases[fmt.Sprint("conv", last)] = encoder.Scores
	return info
}

// alphabet returns nil for a network that was trained on other tokens, or with another criterion.
func (c *checkpoint) alphabet() *encoder.Alphabet {
	transitions := matrix.New(len(letters), len(letters))
	if len(c.transitions) != len(transitions.Data)*floatSize {
		return nil
	}
	_, _ = binary.Decode(c.transitions, binary.LittleEndian, transitions.Data) // the lengths agree
	return &encoder.Alphabet{
		Tokens: strings.Split(letters, ""), Blank: -1, Transitions: transitions,
	}
}

// identity goes into the checksum that model files hold, so its words never change.
func (f frontEnd) identity() checksum.Text {
	dialect := checksum.Record("glu.dialect", "hann", f.hann, "floorsBins", f.floorsBins, "lowHz", f.lowHz, "logScale", f.logScale, "correction", f.correction)
	return checksum.Record("glu.frontEnd", "dialect", dialect, "bands", f.bands, "floor", f.floor)
}

// checksum leaves out gradients and optimisers, which are half of a released file.
func (c *checkpoint) checksum() string {
	settings := []any{c.front.identity(), c.padding}
	values := [][]byte{c.transitions}
	for _, l := range c.layers {
		settings = append(settings, l.in, l.out, l.kernel, l.order, l.epsilon)
		values = append(values, l.weight, l.gain, l.bias)
	}
	return checksum.Of(settings, checksum.Bytes(values...))
}
