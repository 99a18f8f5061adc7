package model

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"soundbite/classify"
	"soundbite/classify/kinds"
	"soundbite/expr"
	"soundbite/extract"
	"soundbite/internal/model/feature"
	"soundbite/internal/model/finetune"
	"soundbite/internal/model/recipe"
	"soundbite/internal/plumbing/filename"
)

// System is one member of a sweep.
type System struct {
	// Name is safe as a file's.
	Name string
	Set  *feature.Set
	// Pool and Call are as they were typed.
	Pool       string
	Call       expr.Expr
	Classifier classify.Classifier
	// Top is the part of the encoder that is fine-tuned before the classifier is fitted, if any is.
	Top  *finetune.Top
	Seed int
}

// Leaves returns what fitting the system needs of each clip.
func (s System) Leaves() []*extract.Leaf {
	if s.Top == nil {
		return s.Set.Leaves
	}
	return append(slices.Clone(s.Set.Leaves), s.Top.Input)
}

func (s System) title() string { return fmt.Sprintf("%s %s %s", s.Set.Name, s.Pool, s.Call) }

// Systems compiles and names every distinct combination in some grids.
func Systems(planner *feature.Planner, grids []recipe.Grid, regress bool) (all []System, err error) {
	names, seen := filename.Names{}, map[string]bool{}
	for _, grid := range grids {
		members, err := combinations(planner, grid, regress)
		if err != nil {
			return nil, err
		}
		for _, member := range members {
			if seen[member.title()] {
				continue
			}
			seen[member.title()] = true
			name := strings.TrimSpace(grid.Name + " " + member.title())
			if len(members) == 1 {
				name = cmp.Or(grid.Name, name)
			}
			member.Name = names.Add(name)
			all = append(all, member)
		}
	}
	return all, nil
}

func combinations(planner *feature.Planner, grid recipe.Grid, regress bool) (all []System, err error) {
	calls, err := recipe.Calls(grid.Classifier)
	if err != nil {
		return nil, err
	}
	pooled, err := featureSets(planner, grid)
	if err != nil {
		return nil, err
	}
	for _, system := range pooled {
		for _, call := range calls {
			system, err := system.classifiedBy(call, regress)
			if err != nil {
				return nil, recipe.Usage(err)
			}
			all = append(all, system)
		}
	}
	return all, nil
}

// featureSets compiles a grid's features under each of its poolings, into systems that lack a classifier.
func featureSets(planner *feature.Planner, grid recipe.Grid) (all []System, err error) {
	pools, err := recipe.Calls(grid.Pool)
	if err != nil {
		return nil, err
	}
	if _, err := recipe.Calls(grid.Features); err != nil {
		return nil, err
	}
	for _, typed := range pools {
		pool, err := extract.ParsePool(typed.String())
		if err != nil {
			return nil, recipe.Usage(err)
		}
		sets, err := planner.Compile(strings.Join(grid.Features, ","), pool)
		if err != nil {
			return nil, err
		}
		for _, set := range sets {
			all = append(all, System{Set: set, Pool: typed.String(), Seed: int(planner.Seed)})
		}
	}
	return all, nil
}

// classifiedBy completes the system. The call finetune stands for that stage, and then the default classifier.
func (s System) classifiedBy(call expr.Expr, regress bool) (_ System, err error) {
	s.Call = call
	classifier := call.String()
	if call.Name == finetune.Name {
		classifier = recipe.DefaultClassifier
		s.Top, err = topOf(s.Set, call)
		if err != nil {
			return s, fmt.Errorf("--classifier %s cannot take --features %s of this --encoder: %w", call, s.Set.Name, err)
		}
	}
	s.Classifier, err = kinds.All.Parse(classifier, regress)
	return s, err
}
