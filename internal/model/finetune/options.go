package finetune

import (
	"cmp"
	"fmt"

	"soundbite/expr"
)

// Name is what --classifier calls a fine-tuning.
const Name = "finetune"

// Options say what is trained, and how.
type Options struct {
	// Blocks counts the blocks or convolutions, down from the deepest tap. 0 reaches the shallowest tap.
	Blocks int
	// Rank is LoRA's, or 0 to train the weights themselves.
	Rank          int
	Epochs, Batch int
	// Rate is Adam's at its peak. 0 suits the Rank.
	Rate float64
}

// The peak rates of whole weights, and of LoRA's factors.
const wholeRate, factorRate = 1e-4, 1e-3

func (o Options) peakRate() float64 {
	if o.Rank > 0 {
		return cmp.Or(o.Rate, factorRate)
	}
	return cmp.Or(o.Rate, wholeRate)
}

// Parse reads a call such as finetune(lora=8).
func Parse(call expr.Expr) (Options, error) {
	o := Options{Epochs: 8, Batch: 8}
	unnamed, err := call.Bind(map[string]expr.Setting{
		"blocks": expr.Number(&o.Blocks, 1, 256),
		"lora":   expr.Number(&o.Rank, 0, 256),
		"epochs": expr.Number(&o.Epochs, 1, 1000),
		"batch":  expr.Number(&o.Batch, 1, 1024),
		"lr":     expr.Number(&o.Rate, 1e-8, 1),
	})
	if err != nil {
		return Options{}, err
	}
	if len(unnamed) > 0 {
		return Options{}, fmt.Errorf("%s: a setting needs its name, as in %s(blocks=2)", call, Name)
	}
	return o, nil
}
