package asr

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"soundbite/matrix"
	"soundbite/torch"
	"soundbite/torch/optim"
)

// DefaultEpochs is how many passes over its training set an adaptation makes.
const DefaultEpochs = 5

// adaptationRate is small because a few minutes of speech are soon overfitted.
const adaptationRate = 4e-5

// adapter corrects a frozen recogniser's scores by a linear function of its last hidden frames. It
// starts at zero, which is the recogniser as it came.
type adapter struct {
	alphabet     *alphabet
	weight, bias torch.Tensor
}

// adapt minimises the CTC loss with Adam, one clip a step, at a rate that falls linearly to zero.
func adapt(ctx context.Context, alphabet *alphabet, clips []Utterance, options AdaptOptions) (*adapter, error) {
	first, err := clips[0].Hidden()
	if err != nil {
		return nil, err
	}
	size := len(alphabet.Tokens)
	a := &adapter{alphabet, torch.Zeros(size, first.Cols).RequireGrad(), torch.Zeros(size).RequireGrad()}
	parameters := []torch.Tensor{a.weight, a.bias}
	optimiser, random := optim.Adam(parameters), options.random("order")
	epochs := cmp.Or(options.Epochs, DefaultEpochs)
	for epoch := range epochs {
		for i, clip := range shuffled(clips, random) {
			hidden, scores, err := a.load(clip)
			if err := errors.Join(err, ctx.Err()); err != nil {
				return nil, err
			}
			progress := float64(epoch*len(clips)+i) / float64(epochs*len(clips))
			target := alphabet.target(clip.Text, scores)
			torch.Scoped(func() {
				var loss torch.Tensor
				torch.WithGrad(func() { loss = a.loss(a.forward(hidden, scores), target) })
				optimiser.Step(torch.Gradients(loss, parameters), adaptationRate*(1-progress))
			})
		}
	}
	return a, nil
}

func (a *adapter) load(clip Utterance) (hidden, scores matrix.Dense, err error) {
	if hidden, err = clip.Hidden(); err == nil {
		scores, err = clip.Scores()
	}
	if err == nil && (hidden.Rows != scores.Rows || scores.Rows == 0) {
		err = fmt.Errorf("%s has %d hidden frames and %d frames of scores", clip.Name, hidden.Rows, scores.Rows)
	}
	return hidden, scores, err
}

// forward returns the corrected scores. Frames are normalised so that one rate suits every network.
func (a *adapter) forward(hidden, scores matrix.Dense) torch.Tensor {
	frames := torch.Call("aten::layer_norm", torch.FromMatrix(hidden), []int{hidden.Cols})
	return torch.Call("aten::linear", frames, a.weight, a.bias).Add(torch.FromMatrix(scores))
}

// target returns the tokens of a normalised text, without the characters that have none. Some
// recognisers put a boundary before or after every sentence, and punishing that would teach them to
// run words together: so the target has one wherever the best path has.
func (a *alphabet) target(text string, scores matrix.Dense) (tokens []int) {
	path, _ := a.bestPath(scores)
	path = slices.DeleteFunc(path, func(token int) bool { return token == a.Blank })
	if len(path) > 0 && path[0] == a.Boundary {
		text = " " + text
	}
	if len(path) > 0 && path[len(path)-1] == a.Boundary {
		text += " "
	}
	for _, letter := range text {
		if token, found := a.letters[letter]; found {
			tokens = append(tokens, token)
		}
	}
	return slices.CompactFunc(tokens, func(x, y int) bool { return x == a.Boundary && y == a.Boundary })
}

// loss is the CTC loss per token. A text too long for its frames adds nothing.
func (a *adapter) loss(scores torch.Tensor, target []int) torch.Tensor {
	const meanReduction, zeroInfinity = 1, true
	return torch.Call("aten::ctc_loss.IntList", scores.LogSoftmax(-1).Unsqueeze(1), torch.From(target),
		[]int{scores.Size(0)}, []int{len(target)}, a.alphabet.Blank, meanReduction, zeroInfinity)
}

func (a *adapter) rescore(clip Utterance) (matrix.Dense, error) {
	hidden, scores, err := a.load(clip)
	if err == nil {
		torch.Scoped(func() { scores = a.forward(hidden, scores).Matrix() })
	}
	return scores, err
}
