package feature

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"

	"soundbite/internal/expr"
	"soundbite/transform"
)

// MaxSets limits how many feature sets, or operands of one call, ranges may stand for.
const MaxSets = 4096

var (
	tapRange   = regexp.MustCompile(`^([^:]+:)?([a-z]+)(\d{1,4}) *\.\. *(?:([^:]+:)?([a-z]+))?(\d{1,4})$`)
	errTooMany = fmt.Errorf("the ranges stand for more than the limit of %d feature sets", MaxSets)
)

// expandList replaces each item with all that its ranges stand for.
func (s *Sources) expandList(items []expr.Expr) (all []expr.Expr, err error) {
	for _, item := range items {
		expanded, err := s.expand(item)
		if err != nil {
			return nil, err
		}
		if all = append(all, expanded...); len(all) > MaxSets {
			return nil, errTooMany
		}
	}
	return all, nil
}

// expand gives a range's taps to concat and vote as operands. Any other call is repeated for each.
func (s *Sources) expand(e expr.Expr) (all []expr.Expr, err error) {
	operands := 0
	switch {
	case len(e.Args) == 0:
		return s.expandName(e)
	case e.Name == "concat" || e.Name == "vote":
		e.Args, err = s.expandList(e.Args)
		return []expr.Expr{e}, err
	case e.Name == "cbp" || e.Name == "framecbp":
		operands = 2
	case transform.Is(e.Name):
		operands = 1
	}
	all = []expr.Expr{e}
	for i, operand := range e.Args[:min(operands, len(e.Args))] {
		choices, err := s.expand(operand)
		if err != nil {
			return nil, err
		}
		if len(all)*len(choices) > MaxSets {
			return nil, errTooMany
		}
		var next []expr.Expr
		for _, call := range all {
			for _, choice := range choices {
				call.Args = slices.Clone(call.Args)
				call.Args[i] = choice
				next = append(next, call)
			}
		}
		all = next
	}
	return all, nil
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
