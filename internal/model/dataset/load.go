package dataset

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"soundbite/corpus"
	"soundbite/internal/format/table"
	"soundbite/internal/model/recipe"
	"soundbite/internal/plumbing/lists"
)

// Load reads the labelled corpus that a system learns from, cut into its windows. It must have the columns
// named. Its test partition is left out, unless keepTest is set or data.Partitions pools it with the others.
func Load(ctx context.Context, data recipe.Data, keepTest bool, columns []string) (*corpus.Corpus, error) {
	c, err := read(data)
	if err != nil {
		return nil, err
	}
	if err := c.Require(append(columns, "label")...); err != nil {
		return nil, err
	}
	settlePartitions(c, keepTest, !keepTest && len(data.Partitions) > 0)
	if data.Regress {
		if err := PointDecimals(c.Clips); err != nil {
			return nil, err
		}
	} else if table.Measurements(TrainedLabels(c.Clips)) {
		c.Notes = append(c.Notes, "The labels are all numbers, and are taken for classes. To predict them as numbers, pass --regress.")
	}
	if data.OnMappedScale() {
		c.Notes = append(c.Notes, "The targets come from --map. If that scale was derived from these speakers, the regression is optimistic.")
	}
	c.Clips, _ = CutWindows(ctx, c.Clips, data.Windows())
	return c, nil
}

func read(data recipe.Data) (*corpus.Corpus, error) {
	switch {
	case len(data.AllCorpora()) == 0:
		return nil, recipe.Usage(errors.New("no corpus is named (pass --corpus)"))
	case data.Test != "":
		return corpus.LoadCross(data.AllCorpora(), data.Test, data.CorpusOptions())
	}
	return corpus.LoadAll(data.AllCorpora(), data.CorpusOptions())
}

func settlePartitions(c *corpus.Corpus, keepTest, pooled bool) {
	for i, clip := range c.Clips {
		// A row in no partition is trained on, so it must be checked for leaks as a training row.
		if pooled || clip.Partition == "" {
			c.Clips[i].Partition = corpus.Train
		}
	}
	if keepTest || !slices.ContainsFunc(c.Clips, IsTest) {
		return
	}
	c.LeftOut = lists.Where(c.Clips, IsTest)
	c.Clips = slices.DeleteFunc(c.Clips, IsTest)
	c.Notes = append(c.Notes, fmt.Sprintf(
		"The %d test rows are left out (--split partition predicts them; --partitions train,test includes them).", len(c.LeftOut)))
}
