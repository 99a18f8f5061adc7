package transform

import (
	"context"
	"fmt"

	"soundbite/expr"
	"soundbite/matrix"
	"soundbite/torch"
)

// Transform maps each clip to another matrix. It is immutable, and safe for concurrent use.
type Transform interface {
	// OnFrames reports whether it takes a clip's frames and gives one row. The others keep the rows.
	OnFrames() bool
	// Learns reports whether Fit reads the training clips. If not, the state is nil.
	Learns() bool
	// Fit learns a state, on one core: fit several folds at once to use more.
	Fit(ctx context.Context, runtime *torch.Runtime, training Training) (State, error)
	// Apply transforms each clip by itself. It checks the state, which may come from a file.
	Apply(ctx context.Context, runtime *torch.Runtime, state State, clips Clips) ([]matrix.Dense, error)
	// Columns names the output's columns from the input's, or returns nil if they have no names.
	Columns(state State, input []string) []string
}

// Training is what a transform may learn from.
type Training struct {
	Clips Clips
	// Targets holds each clip's class, counted from 0, or its value for regression.
	Targets []float64
	// Classes is the number of classes, or 0 for regression.
	Classes int
	Seed    uint64
	// Columns names the clips' columns, or is nil.
	Columns []string
}

var parsers = map[string]func(expr.Expr) (Transform, error){
	"boaw":   parseBag,
	"fisher": parseFisher,
	"select": parseSelection,
	"power":  parsePower,
	"l2":     parseL2,
}

// Is reports whether name is a transform's.
func Is(name string) bool { return parsers[name] != nil }

// Parse reads a call such as boaw(lld,words=500). Its first argument is the input, which the caller
// evaluates; the others are settings.
func Parse(e expr.Expr) (Transform, error) {
	if !Is(e.Name) {
		return nil, fmt.Errorf("%s is not a transform (use boaw, fisher, select, power or l2)", e.Name)
	}
	if len(e.Args) == 0 || e.Args[0].Key != "" {
		return nil, fmt.Errorf("%s: the first argument must be a feature, as in %s(lld)", e, e.Name)
	}
	return parsers[e.Name](e)
}

// bind stores the settings after a call's input. The one named main may be given without its key.
func bind(e expr.Expr, main string, settings map[string]expr.Setting) error {
	positional, err := e.Bind(settings)
	switch {
	case err != nil || len(positional) == 1:
		return err
	case len(positional) > 2 || main == "":
		return fmt.Errorf("%s: too many arguments (give one feature, joining several with concat, then settings as key=value)", e)
	}
	if err := settings[main](positional[1].String()); err != nil {
		return fmt.Errorf("%s: %s %w", e, main, err)
	}
	return nil
}
