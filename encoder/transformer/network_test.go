package transformer_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"soundbite/encoder"
	"soundbite/encoder/transformer"
	check "soundbite/encoder/transformer/transformertest"
	"soundbite/encoder/wav2vec2"
	"soundbite/encoder/whisper"
	"soundbite/internal/testenv"
	"soundbite/internal/testenv/tensors"
	"soundbite/nn"
	"soundbite/torch"
)

// Each gradient is held against the change in the loss, from the inference forms, for a step along it.
func TestEveryWeightOfABlockCanBeTrained(t *testing.T) {
	for name, open := range map[string]check.Opener{
		"encoder.layers.1.fc1.weight":                  func() (encoder.Encoder, error) { return whisper.Open("../whisper/testdata/small", whisper.Stored, "") },
		"encoder.layers.1.attention.gru_rel_pos_const": func() (encoder.Encoder, error) { return wav2vec2.Open("../wav2vec2/testdata/wavlm") },
	} {
		hidden := check.Alone(t, open, check.Speech(t), "block1")["block1"]
		tensors.Run(t, func() {
			e, err := open()
			require.NoError(t, err)
			defer e.Close()
			tuned, x := e.(*transformer.Network).Copy(), torch.FromMatrix(hidden)
			direction := torch.From(testenv.Noise(1, len(hidden.Data)), x.Shape()...)
			loss := func() torch.Tensor { return tuned.Forward(2, x, []int{20, hidden.Rows - 20}).Mul(direction).Sum() }
			var names []string
			var weights, gradients []torch.Tensor
			for _, p := range nn.Parameters(&tuned.Blocks[1]) {
				*p = nn.Variable(p.Name, p.Tensor().Clone().RequireGrad())
				names, weights = append(names, p.Name), append(weights, p.Tensor())
			}
			assert.Contains(t, names, name)
			torch.WithGrad(func() { gradients = torch.Gradients(loss(), weights) })
			for i, gradient := range gradients {
				const length = 0.01
				slope := gradient.Square().Sum().Sqrt().Item()
				step := gradient.Mul(length / slope)
				weights[i].AddInPlace(step)
				ahead := loss().Item()
				weights[i].SubInPlace(step.Mul(2))
				assert.InEpsilon(t, slope, (ahead-loss().Item())/(2*length), 0.02, names[i])
				weights[i].AddInPlace(step)
			}
		})
	}
}
