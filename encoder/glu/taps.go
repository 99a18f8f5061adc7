package glu

import (
	"encoding/binary"
	"fmt"
	"strings"
	"time"

	"soundbite/encoder"
	"soundbite/internal/checksum"
	"soundbite/matrix"
)

const version = 1

// letters are the tokens of the LibriSpeech recipes. No checkpoint stores its own.
const letters = "|'abcdefghijklmnopqrstuvwxyz12"

// place is where in the network a tap is.
type place struct {
	stage int
	gated bool
}

func newModel(n network) *model {
	m := &model{network: n, places: map[string]place{}}
	m.info = encoder.Info{
		Family: "glu", Checksum: n.checksum(), Version: version,
		MinSamples: frameLength, BatchSamples: segmentFrames * frameStep, Aliases: map[string]string{},
	}
	// Each tap also gets the numbers of the GPU checkpoint's modules that give its values: reshaping,
	// copying and dropout change nothing.
	m.addTap("input", place{}, n.front.bands, 3)
	last := len(n.layers)
	for i, l := range n.layers[:last-1] {
		m.addTap(fmt.Sprint("conv", i+1), place{stage: i + 1}, l.out, 1)
		m.addTap(fmt.Sprint("glu", i+1), place{stage: i + 1, gated: true}, l.out/2, 2)
	}
	m.addTap(encoder.Scores, place{stage: last}, n.layers[last-1].out, 4)
	m.info.Aliases[fmt.Sprint("conv", last)] = encoder.Scores
	m.info.Default = encoder.Layers("conv", last-1, 3./18, 8./18) // those that Sertolli et al. tap
	m.info.Alphabet = n.alphabet()
	return m
}

func (m *model) addTap(name string, at place, width, modules int) {
	window := time.Duration((m.field(at.stage)-1)*frameStep+frameLength) * encoder.SampleTime
	m.info.Taps = append(m.info.Taps, encoder.Tap{Name: name, Width: width, Step: frameStep * encoder.SampleTime, Window: window})
	m.places[name] = at
	for range modules {
		m.info.Aliases[fmt.Sprint("layer", len(m.info.Aliases)+1)] = name
	}
}

// alphabet returns nil for a network that was trained on other tokens, or with another criterion.
func (n *network) alphabet() *encoder.Alphabet {
	transitions := matrix.New(len(letters), len(letters))
	if len(n.transitions) != len(transitions.Data)*floatSize {
		return nil
	}
	_, _ = binary.Decode(n.transitions, binary.LittleEndian, transitions.Data) // the lengths agree
	return &encoder.Alphabet{
		Tokens: strings.Split(letters, ""), Blank: -1, Transitions: transitions, Hidden: fmt.Sprint("glu", len(n.layers)-1),
	}
}

// identity goes into the checksum that model files hold, so its words never change.
func (f frontEnd) identity() checksum.Text {
	dialect := checksum.Record("glu.dialect", "hann", f.hann, "floorsBins", f.floorsBins, "lowHz", f.lowHz, "logScale", f.logScale, "correction", f.correction)
	return checksum.Record("glu.frontEnd", "dialect", dialect, "bands", f.bands, "floor", f.floor)
}

// checksum leaves out gradients and optimisers, which are half of a released file.
func (n *network) checksum() string {
	settings := []any{n.front.identity(), n.padding}
	values := [][]byte{n.transitions}
	for _, l := range n.layers {
		settings = append(settings, l.in, l.out, l.kernel, l.order, l.epsilon)
		values = append(values, l.weight, l.gain, l.bias)
	}
	return checksum.Of(settings, checksum.Bytes(values...))
}
