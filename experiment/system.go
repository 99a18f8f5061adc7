package experiment

import (
	"cmp"
	"fmt"
	"strings"

	"soundbite/classify"
	"soundbite/classify/kinds"
	"soundbite/internal/feature"
)

// system is one member of a sweep.
type system struct {
	name       string
	set        *feature.Set
	pool       string
	spec       string
	classifier classify.Classifier
}

// systems compiles and names every distinct combination in the recipe's grids.
func (s *study) systems(planner *feature.Planner) (all []system, err error) {
	taken, seen := names{}, map[string]bool{}
	for _, grid := range s.grids() {
		members, err := s.combine(planner, grid)
		if err != nil {
			return nil, err
		}
		for _, member := range members {
			name := strings.TrimSpace(grid.Name + " " + member.title())
			if len(members) == 1 {
				name = cmp.Or(grid.Name, name)
			}
			if !seen[member.title()] {
				seen[member.title()], member.name = true, taken.add(name)
				all = append(all, member)
			}
		}
	}
	return all, nil
}

func (s *study) combine(planner *feature.Planner, grid Grid) (all []system, err error) {
	specs, err := items(grid.Classifier)
	if err != nil {
		return nil, err
	}
	classifiers := make([]classify.Classifier, len(specs))
	for i, spec := range specs {
		if classifiers[i], err = kinds.All.Parse(spec.String(), s.Regress); err != nil {
			return nil, usage(err)
		}
	}
	err = s.eachSet(planner, grid, func(set *feature.Set, pool string) error {
		for i, spec := range specs {
			all = append(all, system{set: set, pool: pool, spec: spec.String(), classifier: classifiers[i]})
		}
		return nil
	})
	return all, err
}

func (s system) title() string { return fmt.Sprintf("%s %s %s", s.set.Name, s.pool, s.spec) }

// eachSet compiles a grid's features under each of its poolings.
func (s *study) eachSet(planner *feature.Planner, grid Grid, visit func(set *feature.Set, pool string) error) error {
	pools, err := items(grid.Pool)
	if err != nil {
		return err
	}
	if _, err := items(grid.Features); err != nil {
		return err
	}
	for _, typed := range pools {
		pool, err := feature.ParsePool(typed.String())
		if err != nil {
			return usage(err)
		}
		sets, err := planner.Compile(strings.Join(grid.Features, ","), pool)
		if err != nil {
			return err
		}
		for _, note := range planner.Notes {
			s.note("%s", note)
		}
		for _, set := range sets {
			if err := s.corpus.Require(set.Needs...); err != nil {
				return fmt.Errorf("%s: %w", set.Name, err)
			}
			if err := visit(set, typed.String()); err != nil {
				return err
			}
		}
	}
	return nil
}
