package wav2vec2

import (
	"slices"

	"soundbite/encoder"
	"soundbite/encoder/transformer"
	"soundbite/internal/part/weights"
	"soundbite/internal/plumbing/lists"
	"soundbite/nn"
	"soundbite/torch"
)

// A clip of up to windowSamples is seen whole. A longer one is cut into equal parts, and each is
// seen with contextSamples on either side, whose frames are dropped.
const (
	windowSamples  = 40 * encoder.SampleRate
	contextSamples = 2 * encoder.SampleRate
)

// frontEnd is all that comes before the first block.
type frontEnd struct {
	config
	features             features
	projectionNorm, norm nn.LayerNorm
	projection           nn.Linear
	position             nn.Conv1d
	bucketBias           nn.Parameter
}

func newFrontEnd(body weights.Module, c config) *frontEnd {
	channels := c.Channels[len(c.Channels)-1]
	f := &frontEnd{
		config:     c,
		features:   newFeatures(body.Sub("feature_extractor.conv_layers"), c),
		projection: body.Sub("feature_projection.projection").Linear(channels, c.Width, nn.Identity),
		position:   newPosition(body.Sub("encoder.pos_conv_embed.conv"), c),
	}
	if c.ProjectionNorm {
		f.projectionNorm = body.Sub("feature_projection.layer_norm").LayerNorm(channels, c.Epsilon)
	}
	return f
}

// newPosition takes the convolution that tells frames where they are.
func newPosition(m weights.Module, c config) nn.Conv1d {
	// PyTorch has spelled the two halves of a weight norm in two ways.
	lengthName, directionName := "weight_g", "weight_v"
	if !m.Has(lengthName) && !m.Has(directionName) {
		lengthName, directionName = "parametrizations.weight.original0", "parametrizations.weight.original1"
	}
	taps, bias := c.PositionKernel, m.Parameter("bias", c.Width)
	length, direction := m.Take(lengthName, 1, 1, taps), m.Take(directionName, c.Width, c.Width/c.PositionGroups, taps)
	weight := m.Computed("weight", func() torch.Tensor {
		v := direction.Load()
		return v.Mul(length.Load().Div(v.Square().Sum(0, 1).Sqrt()))
	})
	return nn.Conv1d{Weight: weight, Bias: bias, Activation: nn.GELU, Kernel: taps, Groups: c.PositionGroups, Before: taps / 2, After: (taps - 1) / 2}
}

func (f *frontEnd) Embed(pass transformer.Pass) torch.Tensor {
	x := torch.Cat(0, lists.Map(pass, f.features.forward)...)
	x = f.projection.Forward(f.projectionNorm.Forward(x), pass.Lengths()...).To(torch.Float32)
	return f.norm.Forward(x.Add(f.position.Forward(x, pass.Lengths()...)))
}

func (f *frontEnd) Context(_ int, lengths []int) nn.Context {
	c := nn.Context{Lengths: lengths}
	if f.Buckets > 0 {
		c.Distances = f.distances(slices.Max(lengths))
	}
	return c
}

// Frames is the same with padding kept, because the network adds none.
func (f *frontEnd) Frames(samples int, _ bool) int {
	return max(0, (samples-f.span(1)+f.hop())/f.hop())
}

func (f *frontEnd) Cut(clip []float32, _ bool) []transformer.Window {
	frames, context := f.Frames(len(clip), false), contextSamples/f.hop()
	parts := 1
	if len(clip) > windowSamples {
		parts = encoder.CeilDiv(frames, f.Frames(windowSamples, false)-2*context-1)
	}
	windows := make([]transformer.Window, parts)
	for i := range windows {
		first, end := i*frames/parts, (i+1)*frames/parts
		from, to := max(0, first-context), min(frames, end+context)
		samples := clip[from*f.hop():]
		if to < frames {
			samples = samples[:f.span(to-from)]
		}
		windows[i] = transformer.Window{Samples: samples, Rows: to - from, Skipped: first - from, Kept: end - first, First: first}
	}
	return windows
}
