package resident

import (
	"context"
	"fmt"
	"io"

	"soundbite/internal/model"
	"soundbite/internal/model/recipe"
	"soundbite/internal/use/export"
	"soundbite/internal/use/predict"
)

// Predicting answers with the rows that `predict --format jsonl` would write.
func Predicting(loaded model.Predictor, use recipe.Use) Work {
	return func(ctx context.Context, request Request, log io.Writer) (Reply, error) {
		use := use
		// A skipped clip would shift the answers of all after it.
		use.Question, use.Log, use.SkipBad = request.Question, log, false
		c, err := predict.Gather(loaded.Model, request.Inputs, use)
		if err != nil {
			return Reply{}, err
		}
		predictor, err := loaded.Asking(request.Question)
		if err != nil {
			return Reply{}, err
		}
		table, err := predict.With(ctx, predictor, c, use)
		return Reply{Answer: table.Answers()}, err
	}
}

// Extracting answers with the names of the columns, and then a row for each clip, which has all the sets side by side.
func Extracting(extractor *model.Extractor, plan recipe.Plan) Work {
	return func(ctx context.Context, request Request, log io.Writer) (Reply, error) {
		plan := plan
		plan.Log, plan.SkipBad = log, false
		sets, err := export.With(ctx, extractor, plan, request.Inputs)
		if err != nil {
			return Reply{}, err
		}
		var columns []string
		rows := make([][]float32, len(sets[0].Clips))
		for _, set := range sets {
			columns = append(columns, set.Columns...)
			for clip, values := range set.Values {
				if values.Rows != 1 {
					return Reply{}, fmt.Errorf("%s has %d rows for %s, and a table has one for each clip (pool by mean or meanstd)",
						set.Name, values.Rows, set.Clips[clip].File)
				}
				rows[clip] = append(rows[clip], values.Data...)
			}
		}
		return Reply{Answer: columns, Rows: rows}, nil
	}
}
