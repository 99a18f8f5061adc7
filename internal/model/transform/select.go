package transform

import (
	"cmp"
	"context"
	"slices"

	"soundbite/expr"
	"soundbite/internal/plumbing/lists"
	"soundbite/matrix"
	"soundbite/torch"
)

// selection keeps the columns with the highest [Relevance], the best first.
type selection struct{ count int }

func parseSelection(e expr.Expr) (Transform, error) {
	s := selection{count: 100}
	err := bind(e, "count", map[string]expr.Setting{"count": expr.Number(&s.count, 1, 1<<24)})
	return s, err
}

func (selection) OnFrames() bool { return false }
func (selection) Learns() bool   { return true }

func (s selection) Fit(ctx context.Context, runtime *torch.Runtime, training Training) (State, error) {
	width, err := training.Clips.width()
	if err != nil {
		return nil, err
	}
	means, err := training.Clips.convert(ctx, runtime, width, meanRow)
	if err != nil {
		return nil, err
	}
	relevance := Relevance(means, training.Targets, training.Classes)
	ranked := lists.UpTo(len(relevance))
	slices.SortStableFunc(ranked, func(a, b int) int { return cmp.Compare(relevance[b], relevance[a]) })
	return State{"width": indexRow(width), "columns": indexRow(ranked[:min(s.count, len(ranked))]...)}, nil
}

func (s selection) read(state State) (width int, columns []int, err error) {
	r := stateReader{state: state}
	if widths := r.indices("width", 1, 1<<24); r.err == nil {
		width = widths[0]
	}
	columns = r.indices("columns", min(s.count, width), width)
	return width, columns, r.err
}

func (s selection) Apply(ctx context.Context, runtime *torch.Runtime, state State, clips Clips) ([]matrix.Dense, error) {
	width, columns, err := s.read(state)
	if err != nil {
		return nil, err
	}
	return clips.convert(ctx, runtime, width, func(clip matrix.Dense) matrix.Dense { return pickColumns(clip, columns) })
}

func (s selection) Columns(state State, input []string) []string {
	width, columns, err := s.read(state)
	if err != nil || width != len(input) {
		return nil
	}
	return lists.Pick(input, columns)
}

// pickColumns copies some columns of a matrix.
func pickColumns(m matrix.Dense, columns []int) matrix.Dense {
	picked := matrix.New(m.Rows, len(columns))
	for t := range m.Rows {
		copy(picked.Row(t), lists.Pick(m.Row(t), columns))
	}
	return picked
}
