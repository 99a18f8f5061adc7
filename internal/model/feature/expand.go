package feature

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"

	"soundbite/expr"
	"soundbite/internal/model/transform"
)

// Limits on what ranges may stand for.
const (
	// maxSets is of the feature sets of a list, and of the operands of one call.
	maxSets = 4096
	// maxTerms is of all the names and numbers in them, which nested ranges multiply.
	maxTerms = 1 << 16
)

var (
	tapRange   = regexp.MustCompile(`^([^:]+:)?([a-z]+)(\d{1,4}) *\.\. *(?:([^:]+:)?([a-z]+))?(\d{1,4})$`)
	errTooMany = fmt.Errorf("the ranges stand for more than the limit of %d features, or of %d terms in all (narrow them)", maxSets, maxTerms)
)

// expandList replaces each item with all that its ranges stand for.
func (s *Sources) expandList(items []expr.Expr) (all []expr.Expr, err error) {
	total := 0
	for _, item := range items {
		expanded, err := s.expand(item)
		if err != nil {
			return nil, err
		}
		for _, e := range expanded {
			all, total = append(all, e), total+terms(e)
			if len(all) > maxSets || total > maxTerms {
				return nil, errTooMany
			}
		}
	}
	return all, nil
}

func terms(e expr.Expr) int {
	count := 1
	for _, arg := range e.Args {
		count += terms(arg)
	}
	return count
}

// expand gives a range's taps to concat and vote as operands. Any other call is repeated for each.
func (s *Sources) expand(e expr.Expr) (all []expr.Expr, err error) {
	switch {
	case e.Key != "":
		return []expr.Expr{e}, nil
	case len(e.Args) == 0:
		return s.expandName(e)
	case e.Name == "concat" || e.Name == "vote":
		e.Args, err = s.expandList(e.Args)
		return []expr.Expr{e}, err
	case e.Name == "cbp" || e.Name == "framecbp":
		return s.repeat(e, 2)
	case transform.Is(e.Name):
		return s.repeat(e, 1)
	}
	return []expr.Expr{e}, nil
}

// repeat returns a call for each combination of what its leading operands stand for.
func (s *Sources) repeat(e expr.Expr, operands int) ([]expr.Expr, error) {
	calls := []expr.Expr{e}
	for i := range min(operands, len(e.Args)) {
		choices, err := s.expandList(e.Args[i : i+1])
		if err != nil {
			return nil, err
		}
		if len(calls)*len(choices) > maxSets {
			return nil, errTooMany
		}
		var next []expr.Expr
		for _, call := range calls {
			for _, choice := range choices {
				call.Args = slices.Clone(call.Args)
				call.Args[i] = choice
				next = append(next, call)
			}
		}
		calls = next
	}
	return calls, nil
}

func (s *Sources) expandName(e expr.Expr) (taps []expr.Expr, err error) {
	if owner, name := splitTap(e.Name); name == "all" {
		networks, err := s.Networks(owner)
		for _, network := range networks {
			for _, tap := range network.Info.Taps {
				taps = append(taps, expr.Expr{Name: network.Qualified(tap.Name)})
			}
		}
		return taps, err
	}
	match := tapRange.FindStringSubmatch(e.Name)
	if match == nil {
		return []expr.Expr{e}, nil
	}
	owner, kind := match[1], match[2]
	first, _ := strconv.Atoi(match[3])
	last, _ := strconv.Atoi(match[6])
	if first > last || (match[4] != "" && match[4] != owner) || (match[5] != "" && match[5] != kind) {
		return nil, fmt.Errorf("%s: a range runs upwards over one kind of tap, as in conv3..conv8", e.Name)
	}
	for i := first; i <= last; i++ {
		taps = append(taps, expr.Expr{Name: owner + kind + strconv.Itoa(i)})
	}
	return taps, nil
}
