package audio

import "slices"

// mixer picks one channel, or else averages them and keeps account of whether they cancel.
type mixer struct {
	channel Channel
	// adapts makes it take the loudest channel for as long as those so far cancel, where there can be no second pass.
	adapts bool
	origin origin

	inputs         []moments
	average        moments
	loudest        Channel
	samples, stuck int
	mono           []float32
}

// moments leave a signal's offset out of its energy, as an offset does not cancel when the sound does.
type moments struct{ count, sum, squares float64 }

func (m *moments) add(samples []float32, stride int) {
	count, sum, squares := m.count, m.sum, m.squares
	for i := 0; i < len(samples); i += stride {
		sample := float64(samples[i])
		count, sum, squares = count+1, sum+sample, squares+sample*sample
	}
	*m = moments{count, sum, squares}
}

func (m *moments) energy() float64 { return max(0, m.squares-m.sum*m.sum/max(1, m.count)) }

// withoutCancelling runs a pass, and if it averaged channels that cancel, another that takes the loudest.
func withoutCancelling(channel Channel, pass func(*mixer) error) (origin, error) {
	mix := &mixer{channel: channel}
	err := pass(mix)
	if err == nil && mix.audible() != Mix {
		mix = &mixer{channel: mix.audible()}
		err = pass(mix)
	}
	mix.origin.clipped = float64(mix.stuck) / float64(max(1, mix.samples))
	return mix.origin, err
}

// audible returns the loudest channel if those that were averaged so far cancel, and otherwise Mix.
func (m *mixer) audible() Channel {
	const twentyDecibels, tie = 100, 1.01
	channel, loudest := Mix, twentyDecibels*m.average.energy()
	for index, input := range m.inputs {
		if input.energy() > loudest {
			channel, loudest = ChannelAt(index), tie*input.energy()
		}
	}
	return channel
}

// down turns interleaved frames into mono.
func (m *mixer) down(block []float32, channels int) []float32 {
	m.countClipped(block, channels)
	if channels == 1 {
		return block
	}
	m.mono = slices.Grow(m.mono[:0], len(block)/channels)[:len(block)/channels]
	channel := m.channel
	if channel == Mix {
		m.averageChannels(block, channels)
		// The choice stands while they cancel, as another channel would have the other sign.
		if audible := m.audible(); m.adapts && (audible == Mix || m.loudest == Mix) {
			m.loudest = audible
		}
		channel = m.loudest
	}
	if channel != Mix {
		for i := range m.mono {
			m.mono[i] = block[i*channels+channel.Index()]
		}
	}
	return m.mono
}

func (m *mixer) averageChannels(block []float32, channels int) {
	if m.inputs == nil {
		m.inputs = make([]moments, channels)
	}
	for index := range m.inputs {
		m.inputs[index].add(block[index:], channels)
	}
	share := 1 / float64(channels)
	for i := range m.mono {
		var sum float64
		for _, sample := range block[i*channels : (i+1)*channels] {
			sum += float64(sample)
		}
		m.mono[i] = float32(sum * share)
	}
	m.average.add(m.mono, 1)
}

// countClipped counts the samples that stay at full scale from the frame before.
func (m *mixer) countClipped(block []float32, channels int) {
	const fullScale = 0.99 // The largest value of 8-bit audio is 127/128.
	stride := 1
	if m.channel != Mix {
		stride = channels
	}
	for i := channels + max(0, m.channel.Index()); i < len(block); i += stride {
		if sample := block[i]; sample*sample >= fullScale*fullScale && sample == block[i-channels] {
			m.stuck++
		}
	}
	m.samples += len(block) / stride
}
