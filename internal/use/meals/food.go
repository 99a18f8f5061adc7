package meals

import (
	"context"
	"errors"
	"math"
	"slices"
	"strconv"

	"soundbite/corpus"
	"soundbite/internal/format/table"
	"soundbite/internal/model/novelty"
	"soundbite/internal/model/prediction"
	"soundbite/internal/model/recipe"
	"soundbite/internal/plumbing/progress"
	"soundbite/internal/use/predict"
)

// checkFood refuses a model that cannot name foods, before hours of audio are searched.
func checkFood(ctx context.Context, q Query) error {
	switch {
	case q.Food == nil:
		return nil
	case len(q.Food.Heads) > 1:
		return errors.New("the model has several targets (train one for the food alone)")
	case q.Food.Classes() == nil:
		return errors.New("the model predicts a number, and not a food")
	}
	predictor, err := q.Food.OpenForSamples(ctx, recipe.Use{Machine: q.Use.Machine})
	if err != nil {
		return err
	}
	return predictor.Close()
}

// nameFoods gives each meal the food with the highest mean score in the windows of its bites.
func nameFoods(ctx context.Context, meals []Meal, q Query) error {
	if q.Food == nil || len(meals) == 0 {
		return nil
	}
	_, windows, err := q.Food.Asked(recipe.Question{Events: true})
	if err != nil {
		return err
	}
	var bites []corpus.Clip
	var numbers []int
	for i, meal := range meals {
		bites, numbers = append(bites, meal.Bites...), append(numbers, slices.Repeat([]int{i}, len(meal.Bites))...)
	}
	use := recipe.Use{Question: recipe.Question{Window: windows.Length}, Machine: q.Use.Machine}
	heard, err := predict.Corpus(ctx, q.Food, numbered(bites, numbers), use)
	if err != nil {
		return err
	}
	_, byMeal := heard.GroupBy(numberOf)
	for i, meal := range meals {
		own := byMeal[strconv.Itoa(i)]
		meals[i].Food = likeliestFood(heard.Classes, predict.Decide(q.Food, own, numberColumn).Rows[0].Scores)
		unfamiliar := own.Where(func(row prediction.Row) bool { return row.Note == novelty.Note })
		if 2*len(unfamiliar.Rows) > len(own.Rows) {
			progress.Log{To: q.Use.Log}.Note("The meal at %s s of %s is %s of --food, so its food is a guess.",
				table.FormatSeconds(meal.Start), meal.File, novelty.Note)
		}
	}
	return nil
}

// likeliestFood passes over the classes that stand for no food, as eating has been heard. Without scores there is none.
func likeliestFood(classes []string, scores []float64) (food string) {
	best := math.Inf(-1)
	for i, score := range scores {
		if score > best && !prediction.IsBackground(classes[i]) && table.Loose(classes[i]) != table.Loose("no food") {
			food, best = classes[i], score
		}
	}
	return food
}
