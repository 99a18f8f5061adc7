package main_test

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

type (
	// option lists an option's values, with the default first.
	option []string
	// refusal lists terms that cannot all hold in one command.
	refusal []string
	// pick is one value of one option, by their places in a table.
	pick struct{ option, value int }
	pair [2]pick
	// choice gives some options a value, by their places. The others have their defaults.
	choice map[int]int
)

// term is a set of one option's values.
type term struct {
	text   string
	option int
	values []int
}

// optionTable holds a command's options, and the terms of each of its refusals.
type optionTable struct {
	options  []option
	refusals [][]term
}

func newOptionTable(t *testing.T, options []option, refusals []refusal) optionTable {
	table := optionTable{options: options}
	for _, texts := range refusals {
		var terms []term
		for _, text := range texts {
			terms = append(terms, table.parseTerm(t, text))
		}
		table.refusals = append(table.refusals, terms)
	}
	return table
}

func containsAny(text string, parts []string) bool {
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(text, part) })
}

func (table optionTable) parseTerm(t *testing.T, text string) term {
	alternatives, negated := strings.CutPrefix(text, "no ")
	matches := func(value string) bool { return containsAny(value, strings.Split(alternatives, "|")) }
	var found []term
	for o, values := range table.options {
		if !slices.ContainsFunc(values, matches) {
			continue
		}
		own := term{text: text, option: o}
		for v, value := range values {
			if matches(value) != negated {
				own.values = append(own.values, v)
			}
		}
		found = append(found, own)
	}
	require.Len(t, found, 1, "the term %q must fit one option", text)
	return found[0]
}

func (c choice) with(p pick) choice {
	c = maps.Clone(c)
	c[p.option] = p.value
	return c
}

func (c choice) meets(terms []term) bool {
	return !slices.ContainsFunc(terms, func(t term) bool { return !slices.Contains(t.values, c[t.option]) })
}

// complete adds what a choice needs in order not to be refused, as --overlay needs --window. It returns nil if
// nothing helps.
func (table optionTable) complete(c choice) choice {
	refused := slices.IndexFunc(table.refusals, c.meets)
	if refused < 0 {
		return c
	}
	for _, term := range table.refusals[refused] {
		if _, chosen := c[term.option]; chosen {
			continue
		}
		for value := range table.options[term.option] {
			if slices.Contains(term.values, value) {
				continue
			}
			if completed := table.complete(c.with(pick{term.option, value})); completed != nil {
				return completed
			}
		}
	}
	return nil
}

// workingPairs lists the pairs that are not refused, whether outright or for what one of them needs.
func (table optionTable) workingPairs() (pairs []pair) {
	for second, secondValues := range table.options {
		for first, firstValues := range table.options[:second] {
			for a := range firstValues {
				for b := range secondValues {
					if table.complete(choice{first: a, second: b}) != nil {
						pairs = append(pairs, pair{{first, a}, {second, b}})
					}
				}
			}
		}
	}
	return pairs
}

func (c choice) holds(p pair) bool {
	return c[p[0].option] == p[0].value && c[p[1].option] == p[1].value
}

// cover returns a few runs that hold every working pair between them. Each takes as many of the remaining pairs as fit.
func (table optionTable) cover() (runs []choice) {
	for remaining := table.workingPairs(); len(remaining) > 0; {
		table.sortByUrgency(remaining)
		run := choice{}
		for _, p := range remaining {
			if table.fits(run, p) {
				run = run.with(p[0]).with(p[1])
			}
		}
		run = table.complete(run)
		runs, remaining = append(runs, run), slices.DeleteFunc(remaining, run.holds)
	}
	return runs
}

// sortByUrgency puts first the pairs whose values have most of each other's option still to meet. They decide how
// many runs it takes.
func (table optionTable) sortByUrgency(pairs []pair) {
	type meeting struct {
		value  pick
		option int
	}
	left := map[meeting]int{}
	for _, p := range pairs {
		left[meeting{p[0], p[1].option}] += len(table.options[p[0].option])
		left[meeting{p[1], p[0].option}] += len(table.options[p[1].option])
	}
	urgency := func(p pair) int { return left[meeting{p[0], p[1].option}] + left[meeting{p[1], p[0].option}] }
	slices.SortStableFunc(pairs, func(p, q pair) int { return cmp.Compare(urgency(q), urgency(p)) })
}

// fits reports whether a run can take one more pair. An empty run takes any, however slow.
func (table optionTable) fits(run choice, p pair) bool {
	for _, one := range p {
		if value, chosen := run[one.option]; chosen && value != one.value {
			return false
		}
	}
	longer := run.with(p[0]).with(p[1])
	if maps.Equal(longer, run) || len(run) == 0 {
		return true
	}
	return table.cost(longer) <= max(costLimit, table.cost(run)) && table.complete(longer) != nil
}

func (table optionTable) cost(run choice) int {
	product, chosen := 1, table.values(run).String()
	for value, cost := range costs {
		if strings.Contains(chosen, value) {
			product *= cost
		}
	}
	return product
}

// refusedRuns returns a run for each pair of values that a refusal stands for, with no other reason to refuse it.
func (table optionTable) refusedRuns(refused int) (runs []choice) {
	terms := table.refusals[refused]
	others := optionTable{table.options, slices.Delete(slices.Clone(table.refusals), refused, refused+1)}
	choices := []choice{{}}
	for i, term := range terms {
		values := term.values
		if i >= 2 {
			values = values[:1]
		}
		var longer []choice
		for _, c := range choices {
			for _, value := range values {
				longer = append(longer, c.with(pick{term.option, value}))
			}
		}
		choices = longer
	}
	for _, c := range choices {
		if completed := others.complete(c); completed != nil {
			runs = append(runs, completed)
		}
	}
	return runs
}

// values is a command, as the values of its options.
type values []string

func (table optionTable) values(c choice) (chosen values) {
	for o, option := range table.options {
		if option[c[o]] != "" {
			chosen = append(chosen, option[c[o]])
		}
	}
	return chosen
}

func (v values) String() string { return strings.Join(v, " ") }

// has reports whether the command has any of some flags or kinds.
func (v values) has(parts ...string) bool { return containsAny(v.String(), parts) }

var kindPattern = regexp.MustCompile(`\[.*?\]`)

func (v values) args() []string { return strings.Fields(kindPattern.ReplaceAllString(v.String(), "")) }

func TestTheRunsHoldEveryPairThatIsNotRefused(t *testing.T) {
	table := newOptionTable(t,
		[]option{{"", "--a 1", "--a 2"}, {"", "--b"}, {"", "--c"}, {"", "--d"}},
		[]refusal{{"--b", "no --c"}, {"--c", "--a 2"}})
	runs := table.cover()
	var held []pair
	for _, run := range runs {
		assert.False(t, slices.ContainsFunc(table.refusals, run.meets), table.values(run))
		for second := range table.options {
			for first := range second {
				held = append(held, pair{{first, run[first]}, {second, run[second]}})
			}
		}
	}
	// Of the 30 pairs, two are refused, and --b with --a 2 would need one of those.
	assert.Len(t, table.workingPairs(), 27)
	assert.Subset(t, held, table.workingPairs())
	assert.Equal(t, []choice{{1: 1, 2: 0}}, table.refusedRuns(0))
}
