package transform

import (
	"context"
	"math"

	"soundbite/expr"
	"soundbite/matrix"
	"soundbite/torch"
)

// rowwise is a transform that learns nothing: it changes a copy of each row in place.
type rowwise func(row []float32)

func (rowwise) OnFrames() bool                           { return false }
func (rowwise) Learns() bool                             { return false }
func (rowwise) Columns(_ State, input []string) []string { return input }

func (rowwise) Fit(context.Context, *torch.Runtime, Training) (State, error) { return nil, nil }

func (change rowwise) Apply(ctx context.Context, runtime *torch.Runtime, _ State, clips Clips) ([]matrix.Dense, error) {
	return clips.convert(ctx, runtime, anySize, func(clip matrix.Dense) matrix.Dense {
		clip = matrix.Stack(clip)
		for t := range clip.Rows {
			change(clip.Row(t))
		}
		return clip
	})
}

// parsePower gives sign(x)·|x|^exponent.
func parsePower(e expr.Expr) (Transform, error) {
	exponent := 0.5
	err := bind(e, "exponent", map[string]expr.Setting{"exponent": expr.Number(&exponent, 0.01, 1)})
	return rowwise(func(row []float32) {
		for j, value := range row {
			x := float64(value)
			row[j] = float32(math.Copysign(math.Pow(math.Abs(x), exponent), x))
		}
	}), err
}

func parseL2(e expr.Expr) (Transform, error) {
	return rowwise(toUnitLength), bind(e, "", nil)
}

// toUnitLength leaves a row of zeros as it is.
func toUnitLength(row []float32) {
	squares := 0.0
	for _, value := range row {
		squares += float64(value) * float64(value)
	}
	if length := math.Sqrt(squares); length > 0 {
		for j, value := range row {
			row[j] = float32(float64(value) / length)
		}
	}
}
