package finetune

import (
	"fmt"

	"soundbite/classify"
	"soundbite/classify/linear"
	"soundbite/expr"
)

// Name is the classifier's.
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

// Classifier is the ridge head. Whoever has the clips' frames tunes the encoder first, and gives it the new features.
type Classifier struct {
	classify.Classifier
	Options Options
}

var ridge = linear.Kinds["ridge"]

// Kinds holds the one kind, whose models are those of ridge.
var Kinds = classify.Kinds{Name: {Parse: parse, Width: ridge.Width, Predict: ridge.Predict}}

func parse(call expr.Expr, regression bool) (classify.Classifier, error) {
	c := Classifier{Options: Options{Epochs: 6, Batch: 8}}
	o := &c.Options
	unnamed, err := call.Bind(map[string]expr.Setting{
		"blocks": expr.Number(&o.Blocks, 1, 256), "lora": expr.Number(&o.Rank, 0, 256), "lr": expr.Number(&o.Rate, 1e-8, 1),
		"epochs": expr.Number(&o.Epochs, 1, 1000), "batch": expr.Number(&o.Batch, 1, 1024),
	})
	if err != nil {
		return nil, err
	}
	if len(unnamed) > 0 {
		return nil, fmt.Errorf("%s: a setting needs its name, as in %s(blocks=2)", call, Name)
	}
	c.Classifier, err = ridge.Parse(expr.Expr{Name: Name}, regression)
	return c, err
}
