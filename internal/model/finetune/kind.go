package finetune

import (
	"soundbite/classify"
	"soundbite/classify/linear"
	"soundbite/expr"
)

// Classifier is the ridge head. Whoever has the clips' frames tunes the encoder first, and gives it the new features.
type Classifier struct {
	classify.Classifier
	Options Options
}

// Kinds holds the one kind, whose models are those of ridge.
var Kinds = classify.Kinds{Name: {Parse: parse, Width: linear.Kinds["ridge"].Width, Predict: linear.Kinds["ridge"].Predict}}

func parse(call expr.Expr, regression bool) (classify.Classifier, error) {
	options, err := Parse(call)
	if err != nil {
		return nil, err
	}
	ridge, err := linear.Kinds.Parse("ridge", regression)
	return Classifier{ridge, options}, err
}
