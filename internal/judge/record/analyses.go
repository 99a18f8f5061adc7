package record

import (
	"errors"
	"fmt"
	"path/filepath"

	"soundbite/corpus"
	"soundbite/internal/judge/score"
	"soundbite/internal/model/prediction"
)

// Compare reads the folders of runs, or of members of a sweep, and tests every pair.
func Compare(dirs ...string) (*score.Comparison, error) {
	if len(dirs) < 2 {
		return nil, errors.New("a comparison needs the folders of at least two runs")
	}
	var contenders []score.Contender
	for _, dir := range dirs {
		contender, err := readContender(dir)
		if err != nil {
			return nil, err
		}
		contenders = append(contenders, contender)
	}
	return score.Compare(contenders)
}

func readContender(dir string) (score.Contender, error) {
	run, err := runOf(dir)
	if err != nil {
		return score.Contender{}, err
	}
	if run.Targets != nil {
		return score.Contender{}, fmt.Errorf("%s has several targets (name a folder in its %s/)", dir, TargetsDir)
	}
	predictions, err := prediction.Read(filepath.Join(dir, PredictionsFile))
	if err != nil {
		return score.Contender{}, err
	}
	return score.Contender{Name: dir, Advantages: run.Advantages(), Predictions: predictions}, nil
}

// ScoreFile is [score.OfFile], with the advantages of the run if the file is a run's own predictions.
func ScoreFile(path string, c *corpus.Corpus, by []string) (*score.FileScore, error) {
	scored, err := score.OfFile(path, c, by)
	if err != nil || filepath.Base(path) != PredictionsFile {
		return scored, err
	}
	if run, err := runOf(filepath.Dir(path)); err == nil {
		scored.Advantages = run.Advantages()
	}
	return scored, nil
}

// Scale maps the headline's classes by one of [score.ScaleSources].
func (r *Run) Scale(from string) (*score.ClassScale, error) {
	scale, err := score.Scale(r.Headline.Main(), r.Centres, from)
	if err != nil {
		return nil, err
	}
	scale.Advantages = r.Advantages()
	return scale, nil
}
