package pipeline

import (
	"cmp"
	"fmt"
	"strings"

	"soundbite/classify"
	"soundbite/classify/kinds"
	"soundbite/expr"
	"soundbite/extract"
	"soundbite/internal/model/feature"
	"soundbite/internal/model/finetune"
	"soundbite/internal/model/recipe"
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

	// top is what the classifier fine-tunes, if anything.
	top *finetune.Top
}

// Systems compiles and names every distinct combination in the recipe's grids.
func (p *Pipeline) Systems(planner *feature.Planner) (all []System, err error) {
	plan, err := p.Spelled()
	if err != nil {
		return nil, err
	}
	taken, seen := Names{}, map[string]bool{}
	for _, grid := range plan.AllGrids() {
		members, err := p.combine(planner, grid)
		if err != nil {
			return nil, err
		}
		for _, member := range members {
			name := strings.TrimSpace(grid.Name + " " + member.title())
			if len(members) == 1 {
				name = cmp.Or(grid.Name, name)
			}
			if !seen[member.title()] {
				seen[member.title()], member.Name = true, taken.Add(name)
				all = append(all, member)
			}
		}
	}
	return all, nil
}

func (p *Pipeline) combine(planner *feature.Planner, grid recipe.Grid) (all []System, err error) {
	specs, err := recipe.Items(grid.Classifier)
	if err != nil {
		return nil, err
	}
	classifiers := make([]classify.Classifier, len(specs))
	for i, spec := range specs {
		if classifiers[i], err = kinds.All.Parse(spec.String(), p.Plan.Regress); err != nil {
			return nil, recipe.Usage(err)
		}
	}
	err = p.eachSet(planner, grid, func(set *feature.Set, pool string) error {
		for i, spec := range specs {
			top, err := topOf(set, classifiers[i])
			if err != nil {
				return err
			}
			all = append(all, System{Set: set, Pool: pool, Call: spec, Classifier: classifiers[i], top: top})
		}
		return nil
	})
	return all, err
}

func (s System) title() string { return fmt.Sprintf("%s %s %s", s.Set.Name, s.Pool, s.Call) }

// eachSet compiles a grid's features under each of its poolings.
func (p *Pipeline) eachSet(planner *feature.Planner, grid recipe.Grid, visit func(set *feature.Set, pool string) error) error {
	pools, err := recipe.Items(grid.Pool)
	if err != nil {
		return err
	}
	if _, err := recipe.Items(grid.Features); err != nil {
		return err
	}
	for _, typed := range pools {
		pool, err := extract.ParsePool(typed.String())
		if err != nil {
			return recipe.Usage(err)
		}
		sets, err := planner.Compile(strings.Join(grid.Features, ","), pool)
		if err != nil {
			return err
		}
		for _, note := range planner.Notes {
			p.Note("%s", note)
		}
		for _, set := range sets {
			if err := visit(set, typed.String()); err != nil {
				return err
			}
		}
	}
	return nil
}
