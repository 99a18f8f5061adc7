package linear

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"soundbite/classify"
	"soundbite/expr"
)

// Kinds holds the linear classifiers and regressors.
var Kinds = classify.Kinds{
	"svm":   kind(parseSVM, readout{vote: true}),
	"smo":   kind(parseSMO, readout{vote: true, pairwise: true}),
	"svr":   {Parse: parseSVR, Width: readout{}.width, Predict: readout{}.predict, Regresses: true},
	"ridge": kind(parseRidge, readout{}),
	"pls":   kind(parsePLS, readout{}),
}

func kind(parse func(expr.Expr, bool) (classify.Classifier, error), r readout) classify.Kind {
	return classify.Kind{Parse: parse, Width: r.width, Predict: r.predict}
}

const (
	maxGrid = 64
	// relativeCost names a C that is counted in standard deviations of the targets.
	relativeCost = "c/sd"
)

func parseSVM(call expr.Expr, regression bool) (classify.Classifier, error) {
	if regression {
		return nil, errClassesOnly(call)
	}
	l := &linear{solve: solveSVM, key: "c", grid: decades(1e-6, 1), scale: scaleStandard, penalisedBias: true}
	l.leastSplit = leastSide
	return l.bind(call, map[string]expr.Setting{"c": costGrid(&l.grid)})
}

func parseSMO(call expr.Expr, regression bool) (classify.Classifier, error) {
	if regression {
		return nil, errClassesOnly(call)
	}
	l := &linear{solve: solveSMO, key: "c", grid: decades(1e-5, 1), scale: scaleRange}
	return l.bind(call, map[string]expr.Setting{"c": costGrid(&l.grid)})
}

func parseSVR(call expr.Expr, regression bool) (classify.Classifier, error) {
	if !regression {
		return nil, fmt.Errorf("%s predicts numbers, not classes (use svm or smo, or a numeric target)", call.Name)
	}
	// The defaults follow the targets' spread. A number that is typed is in their own units, as in libsvm.
	l := &linear{solve: solveSVR, key: "c", grid: decades(1e-4, 10), scale: scaleRange, epsilon: amount{value: 0.1}}
	typed := func(key string) bool {
		return slices.ContainsFunc(call.Args, func(arg expr.Expr) bool { return arg.Key == key && arg.Name != "tune" })
	}
	classifier, err := l.bind(call, map[string]expr.Setting{"c": costGrid(&l.grid), "epsilon": expr.Number(&l.epsilon.value, 0, 1e9)})
	if l.epsilon.relative = !typed("epsilon"); !typed("c") {
		l.key = relativeCost
	}
	return classifier, err
}

func parseRidge(call expr.Expr, _ bool) (classify.Classifier, error) {
	l := &linear{solve: solveRidge, key: "alpha", grid: []float64{10, 3, 1, 0.3, 0.1, 0.03, 0.01}, scale: scaleStandard}
	classifier, err := l.bind(call, map[string]expr.Setting{"alpha": gridSetting(&l.grid, 1e-6, 1e6)})
	slices.SortFunc(l.grid, func(a, b float64) int { return cmp.Compare(b, a) })
	return classifier, err
}

func parsePLS(call expr.Expr, _ bool) (classify.Classifier, error) {
	l := &linear{solve: solvePLS, key: "components", grid: []float64{2, 4, 6, 8, 12, 16, 24, 32}, scale: scaleStandard}
	return l.bind(call, map[string]expr.Setting{"components": gridSetting(&l.grid, 1, 256)})
}

func errClassesOnly(call expr.Expr) error {
	return fmt.Errorf("%s predicts classes, not numbers (with --regress, use svr, ridge or pls)", call.Name)
}

// bind reads a call's settings: the kind's own, and those that every linear kind has.
func (l *linear) bind(call expr.Expr, settings map[string]expr.Setting) (classify.Classifier, error) {
	l.kind, l.side, l.balanced = call.Name, maxSide, true
	settings["balanced"] = expr.Bool(&l.balanced)
	settings["scale"] = expr.Choice(&l.scale, scaleStandard, scaleRange, scaleNone)
	unnamed, err := call.Bind(settings)
	if err != nil {
		return nil, err
	}
	if len(unnamed) > 0 {
		return nil, fmt.Errorf("%s: a setting needs its name, as in %s(%s=%s)", call, l.kind, l.key, unnamed[0])
	}
	return l, nil
}

func costGrid(into *[]float64) expr.Setting { return gridSetting(into, 1e-12, 1e6) }

// gridSetting reads a number, list(A,B,...), A..B in steps of ten times, or tune for the default, as a rising grid.
func gridSetting[T int | float64](into *[]float64, low, high T) expr.Setting {
	tuned := *into
	return func(text string) error {
		if text == "tune" {
			*into = tuned
			return nil
		}
		words := []string{text}
		first, last, isRange := strings.Cut(text, "..")
		if list, isList := strings.CutPrefix(text, "list("); isList {
			words, isRange = strings.Split(strings.TrimSuffix(list, ")"), ","), false
		} else if isRange {
			words = []string{first, last}
		}
		var values []float64
		for _, word := range words {
			var value T
			if err := expr.Number(&value, low, high)(word); err != nil {
				return fmt.Errorf("%w; or tune, list(A,B,...) or A..B", err)
			}
			values = append(values, float64(value))
		}
		if slices.Sort(values); isRange {
			values = decades(values[0], values[1])
		}
		if *into = slices.Compact(values); len(*into) > maxGrid {
			return fmt.Errorf("must list at most %d values", maxGrid)
		}
		return nil
	}
}

// decades returns first, ten times first, and so on, and ends with last.
func decades(first, last float64) (values []float64) {
	for power := 0; ; power++ {
		// Through decimal digits, so that 1e-5 leads to 0.001 and not to its neighbour.
		value, _ := strconv.ParseFloat(strconv.FormatFloat(first*math.Pow10(power), 'e', 12, 64), 64)
		if value >= last {
			return append(values, last)
		}
		values = append(values, value)
	}
}
