// Package meals groups a detector's events into meals, and names their food.
package meals

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"time"

	"soundbite/corpus"
	"soundbite/internal/format/table"
	"soundbite/internal/model"
	"soundbite/internal/model/prediction"
	"soundbite/internal/model/recipe"
	"soundbite/internal/plumbing/lists"
	"soundbite/internal/plumbing/wording"
	"soundbite/internal/use/predict"
)

// The defaults of a Query.
const (
	DefaultMaxGap      = 2 * time.Minute
	DefaultMinDuration = 20 * time.Second
)

// Query says how meals are found.
type Query struct {
	// Detector tells eating from all else. Food, if there is one, names what is eaten.
	Detector, Food *model.Model
	// Threshold, unless it is 0, is the score that eating needs.
	Threshold float64
	// MaxGap is the pause that ends a meal, and MinDuration the least eating that makes one.
	MaxGap, MinDuration time.Duration
	// Use picks the recordings, and says where and how the detector runs. Its Question is not read.
	Use recipe.Use
}

// Meal is a time of eating, with its pauses.
type Meal struct {
	// Clip is the part of a recording from the first bite to the last.
	corpus.Clip
	// Bites are the parts of that in which eating was heard.
	Bites []corpus.Clip
	// Food is empty without a model of food, or if that heard no signal.
	Food string
}

// Result is the meals of some recordings.
type Result struct {
	Meals []Meal
	// Recordings are those that were searched, each with its end.
	Recordings []corpus.Clip
	// Eating is the time of all eating in them, also outside meals.
	Eating float64
	// HasFood says that foods were asked for.
	HasFood bool
}

// Gather checks a query, and lists the recordings in some files, folders and corpora.
func Gather(ctx context.Context, inputs []string, q Query) (*corpus.Corpus, error) {
	if q.MaxGap <= 0 || q.MinDuration < 0 {
		return nil, recipe.Usage(errors.New("--max-gap is more than 0, and --min-duration not negative"))
	}
	if _, err := eatingClass(q.Detector); err != nil {
		return nil, err
	}
	if err := checkFood(ctx, q); err != nil {
		return nil, fmt.Errorf("--food: %w", err)
	}
	q.Use.Question = recipe.Question{Events: true, Threshold: q.Threshold}
	return predict.Gather(q.Detector, inputs, q.Use)
}

// Find returns the meals in the recordings that Gather returned.
func Find(ctx context.Context, recordings []corpus.Clip, q Query) (Result, error) {
	class, err := eatingClass(q.Detector)
	if err != nil {
		return Result{}, err
	}
	_, windows, err := q.Detector.Asked(recipe.Question{Events: true})
	if err != nil {
		return Result{}, err
	}
	// A meal's bounds need no closer look than a window gives.
	use := q.Use
	use.Question = recipe.Question{Events: true, Hop: windows.Length, Threshold: q.Threshold}
	events, err := predict.Corpus(ctx, q.Detector, numbered(recordings, lists.UpTo(len(recordings))), use)
	if err != nil {
		return Result{}, err
	}

	result := Result{HasFood: q.Food != nil}
	numbers, byRecording := events.GroupBy(numberOf)
	for _, number := range numbers {
		place, _ := strconv.Atoi(number)
		rows := byRecording[number].Rows
		eating := lists.Map(byRecording[number].Where(func(row prediction.Row) bool { return row.Predicted == class }).Rows,
			func(row prediction.Row) bite {
				return bite{row.Start, row.End, row.Scores[slices.Index(events.Classes, class)]}
			})
		recording := recordings[place]
		recording.End = rows[len(rows)-1].End
		result.Recordings = append(result.Recordings, recording)
		result.Eating += secondsOf(eating)
		for _, bites := range group(eating, cmp.Or(q.Threshold, 0.5), q.MaxGap.Seconds(), q.MinDuration.Seconds()) {
			result.Meals = append(result.Meals, newMeal(recording, bites))
		}
	}
	return result, nameFoods(ctx, result.Meals, q)
}

// eatingClass returns the class that is named so, or else the one that a model detects.
func eatingClass(detector *model.Model) (string, error) {
	if len(detector.Heads) > 1 {
		return "", errors.New("--model has several targets, and a detector has one")
	}
	classes := detector.Classes()
	if i := slices.IndexFunc(classes, func(class string) bool { return table.SameName(class, "eating") }); i >= 0 {
		return classes[i], nil
	}
	if detector.Detected() == "" {
		return "", fmt.Errorf("--model has no class eating among %q (train it with --overlay or --positive, or pass it as --food)",
			wording.Listed(classes))
	}
	return detector.Detected(), nil
}

func newMeal(recording corpus.Clip, bites []bite) Meal {
	part := func(start, end float64) corpus.Clip {
		clip := recording
		clip.Start, clip.End = start, end
		return clip
	}
	return Meal{
		Clip:  part(bites[0].start, bites[len(bites)-1].end),
		Bites: lists.Map(bites, func(b bite) corpus.Clip { return part(b.start, b.end) }),
	}
}

// numberColumn ties rows of predictions to their recording, or meal.
const numberColumn = "number"

func numberOf(row prediction.Row) string { return row.Columns[numberColumn] }

// numbered returns a corpus of some clips, each with its number.
func numbered(clips []corpus.Clip, numbers []int) *corpus.Corpus {
	c := &corpus.Corpus{Clips: slices.Clone(clips)}
	for i, number := range numbers {
		c.Clips[i].Columns = map[string]string{numberColumn: strconv.Itoa(number)}
	}
	return c
}
