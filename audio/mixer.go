package audio

// mixer picks one channel, or else averages them and keeps account of whether they cancel.
type mixer struct {
	channel Channel
	inputs  []moments
	average moments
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
func withoutCancelling(channel Channel, pass func(*mixer) error) error {
	mix := mixer{channel: channel}
	if err := pass(&mix); err != nil || mix.audible() == Mix {
		return err
	}
	return pass(&mixer{channel: mix.audible()})
}

// audible returns the loudest channel if those that were averaged so far cancel, and otherwise Mix.
func (m *mixer) audible() Channel {
	const twentyDecibels = 100
	channel, loudest := Mix, twentyDecibels*m.average.energy()
	for index, input := range m.inputs {
		if input.energy() > loudest {
			channel, loudest = ChannelAt(index), input.energy()
		}
	}
	return channel
}

// down turns interleaved frames into mono, in place.
func (m *mixer) down(block []float32, channels int) []float32 {
	mono := block[:len(block)/channels]
	switch {
	case channels == 1 || len(block) == 0:
	case m.channel != Mix:
		for i := range mono {
			mono[i] = block[i*channels+m.channel.Index()]
		}
	default:
		if m.inputs == nil {
			m.inputs = make([]moments, channels)
		}
		for index := range m.inputs {
			m.inputs[index].add(block[index:], channels)
		}
		share := 1 / float64(channels)
		for i := range mono {
			var sum float64
			for _, sample := range block[i*channels : (i+1)*channels] {
				sum += float64(sample)
			}
			mono[i] = float32(sum * share)
		}
		m.average.add(mono, 1)
	}
	return mono
}
