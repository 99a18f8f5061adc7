package finetune

import (
	"fmt"
	"strings"
)

// Result is the epoch that a training keeps. Epoch 0 is the encoder as it came, which has no Weights.
type Result struct {
	Weights Weights
	Epoch   int
	// Losses holds the mean on the training rows in each epoch, and StopLosses that on a job's Stop rows, if it
	// has any, from epoch 0 on.
	Losses, StopLosses []float64
	// Verdict says what Fit has kept, and why.
	Verdict string
}

// Frozen reports whether the encoder is kept as it came.
func (r Result) Frozen() bool { return r.Epoch == 0 }

// String completes the words "It keeps".
func (r Result) String() string {
	if r.Verdict != "" {
		return r.Verdict
	}
	text := fmt.Sprintf("epoch %d of %d", r.Epoch, len(r.Losses))
	if len(r.StopLosses) > 0 {
		losses := strings.Trim(fmt.Sprintf("%.3g", r.StopLosses), "[]")
		text += fmt.Sprintf(" (from epoch 0 on, the inner speakers' loss was %s)", losses)
	}
	return text
}

// rejected returns the result without its weights.
func (r Result) rejected(reason string) Result {
	return Result{Losses: r.Losses, Verdict: "the frozen encoder, as " + reason}
}
