package experiment

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"soundbite/classify"
	"soundbite/feature"
	"soundbite/internal/checksum"
)

// system is one member of a sweep.
type system struct {
	name       string
	set        *feature.Set
	pool       string
	spec       string
	classifier classify.Classifier
}

// systems compiles every combination in the recipe's grids.
func (s *study) systems(planner *feature.Planner) (all []system, err error) {
	taken := names{}
	for _, grid := range s.grids() {
		classifiers, err := items(grid.Classifier)
		if err != nil {
			return nil, err
		}
		err = s.eachSet(planner, grid, func(set *feature.Set, pool string) error {
			for _, spec := range classifiers {
				next := system{set: set, pool: pool, spec: spec.String()}
				if slices.ContainsFunc(all, func(other system) bool { return other.title() == next.title() }) {
					continue
				}
				if next.classifier, err = classify.Parse(next.spec, s.Regress); err != nil {
					return usage(err)
				}
				next.name = taken.add(next.title())
				all = append(all, next)
			}
			return nil
		})
		if err != nil {
			return nil, err
		}
	}
	return all, nil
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

// names makes file names from expressions.
type names map[string]bool

const maxNameLength = 100

var (
	folders = regexp.MustCompile(`file\([^()]*/`)
	unsafe  = regexp.MustCompile(`[^\w.:=+-]+`)
)

// add returns a file-safe name that is not yet taken. A tap's is the tap itself.
func (taken names) add(text string) string {
	name := strings.Trim(unsafe.ReplaceAllString(folders.ReplaceAllString(text, "file("), "_"), "_.")
	if len(name) > maxNameLength || taken[strings.ToLower(name)] {
		name = name[:min(len(name), maxNameLength)] + "-" + checksum.Of(text)[:8]
	}
	taken[strings.ToLower(name)] = true
	return name
}
