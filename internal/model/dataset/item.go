package dataset

import (
	"context"
	"slices"

	"soundbite/corpus"
	"soundbite/extract"
	"soundbite/internal/plumbing/lists"
)

// Role says what an item is for.
type Role uint8

// The roles. Inner folds choose and calibrate on the items that have both.
const (
	Training Role = 1 << iota
	Scoring
	Both = Training | Scoring
)

// Recorded is the Kind of a corpus's own clips.
const Recorded = ""

// Item is a clip of a corpus, or audio that is made from some.
type Item struct {
	extract.Input
	// Kind says how it was made, in words for the user.
	Kind string
	Role Role
	// Parents are the clips that it is made from, by their places in the corpus. A recorded clip is its own parent.
	Parents []int
}

// Has reports whether the item serves in a role.
func (item Item) Has(role Role) bool { return item.Role&role == role }

// Items stand kind by kind: the recorded clips, then what else is trained on, then what is only scored.
// A row is a place among them.
type Items []Item

// Record returns the items of a corpus's clips. They are ordered by content, so that neither a manifest's order
// nor a file's name changes a result.
func Record(ctx context.Context, threads int, clips []corpus.Clip) (Items, error) {
	inputs, err := extract.Identify(ctx, threads, clips)
	items := make(Items, len(inputs))
	for place, input := range inputs {
		items[place] = Item{Input: input, Kind: Recorded, Role: Both, Parents: []int{place}}
	}
	slices.SortStableFunc(items, func(a, b Item) int { return extract.Compare(a.Input, b.Input) })
	return items, err
}

// Within returns the rows of the items that have a role, and whose parents are all among some recorded clips.
//
// So an item follows its parents to their side of a fold, and one whose parents part is not used.
func (items Items) Within(clips []int, role Role) []int {
	among := make(map[int]bool, len(clips))
	for _, row := range clips {
		among[items[row].Parents[0]] = true
	}
	elsewhere := func(parent int) bool { return !among[parent] }
	return items.Rows(func(item Item) bool { return item.Has(role) && !slices.ContainsFunc(item.Parents, elsewhere) })
}

// Descendants returns the rows of some recorded clips, and of all that is made from them alone.
func (items Items) Descendants(clips []int) []int { return items.Within(clips, 0) }

// Rows returns those of the items that pass a test.
func (items Items) Rows(test func(Item) bool) (rows []int) {
	for row := range items {
		if test(items[row]) {
			rows = append(rows, row)
		}
	}
	return rows
}

// OfKind returns the rows of a kind, in the corpus's order.
func (items Items) OfKind(kind string) []int {
	rows := items.Rows(func(item Item) bool { return item.Kind == kind })
	slices.SortStableFunc(rows, func(a, b int) int { return items[a].Parents[0] - items[b].Parents[0] })
	return rows
}

// ByKind cuts rising rows into a list for each kind.
func (items Items) ByKind(rows []int) (kinds [][]int) {
	for i, row := range rows {
		if i == 0 || items[row].Kind != items[rows[i-1]].Kind {
			kinds = append(kinds, nil)
		}
		kinds[len(kinds)-1] = append(kinds[len(kinds)-1], row)
	}
	return kinds
}

// Recorded returns the corpus's own clips, whose rows are the same among all items.
func (items Items) Recorded() Items {
	altered := slices.IndexFunc(items, func(item Item) bool { return item.Kind != Recorded })
	if altered < 0 {
		return items
	}
	return items[:altered:altered]
}

// Clips returns each item's label, speaker and origin.
func (items Items) Clips() []corpus.Clip {
	return lists.Map(items, func(item Item) corpus.Clip { return item.Clip })
}

// Keys identifies each item's audio.
func (items Items) Keys() []string {
	return lists.Map(items, func(item Item) string { return item.Key })
}

// Inputs returns what extraction needs of some rows.
func (items Items) Inputs(rows []int) []extract.Input {
	return lists.Map(rows, func(row int) extract.Input { return items[row].Input })
}
