package wav2vec2

import (
	"soundbite/encoder"
	"soundbite/encoder/transformer"
	"soundbite/internal/weights"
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
	hop, field     int
	features       features
	projectionNorm transformer.Layer
	projection     transformer.Linear
	position       position
	norm           transformer.Layer
}

func newFrontEnd(body weights.Module, c config) *frontEnd {
	channels := c.Channels[len(c.Channels)-1]
	f := &frontEnd{
		hop: c.hop(), field: c.field(0, len(c.Kernels)),
		features:       newFeatures(body.Sub("feature_extractor.conv_layers"), c),
		projectionNorm: transformer.Identity,
		projection:     transformer.NewLinear(body.Sub("feature_projection.projection"), channels, c.Width),
		position:       newPosition(body.Sub("encoder.pos_conv_embed.conv"), c),
		norm:           transformer.Identity,
	}
	if c.ProjectionNorm {
		f.projectionNorm = transformer.NewNorm(body.Sub("feature_projection.layer_norm"), channels, c.Epsilon)
	}
	return f
}

// Frames is the same with padding kept, because the network adds none.
func (f *frontEnd) Frames(samples int, _ bool) int { return max(0, (samples-f.field+f.hop)/f.hop) }

func (f *frontEnd) Cut(clip []float32, _ bool) []transformer.Window {
	frames, context := f.Frames(len(clip), false), contextSamples/f.hop
	parts := 1
	if len(clip) > windowSamples {
		parts = encoder.CeilDiv(frames, f.Frames(windowSamples, false)-2*context-1)
	}
	windows := make([]transformer.Window, parts)
	for i := range windows {
		first, end := i*frames/parts, (i+1)*frames/parts
		from, to := max(0, first-context), min(frames, end+context)
		samples := clip[from*f.hop:]
		if to < frames {
			samples = samples[:(to-from-1)*f.hop+f.field]
		}
		windows[i] = transformer.Window{Samples: samples, Rows: to - from, Skipped: first - from, Kept: end - first, First: first}
	}
	return windows
}

func (f *frontEnd) Embed(pass transformer.Pass) torch.Tensor {
	x := torch.Compute(func() torch.Tensor { return f.projection().Forward(f.projectionNorm(f.features.forward(pass))) })
	return f.norm(f.position.forward(x, pass.Lengths()).AddInPlace(x))
}
