package serve

import (
	"context"
	"net/http"
	"slices"
	"time"

	"soundbite/corpus"
	"soundbite/encoder"
	"soundbite/internal/model"
	"soundbite/internal/model/prediction"
)

// predict handles POST /predict. It replies with a clip's prediction, or a list of those of its windows or events.
func (s *server) predict(w http.ResponseWriter, request *http.Request) error {
	question, err := questionOf(request.URL.Query())
	if err != nil {
		return refusal{http.StatusBadRequest, err}
	}
	predictor, err := s.predictor.Asking(question)
	if err != nil {
		return refusal{http.StatusBadRequest, err}
	}
	body, err := s.receive(w, request)
	if err != nil {
		return err
	}
	defer body.close()

	rows, err := s.compute(request.Context(), predictor, body)
	if err != nil {
		return err
	}
	answers := prediction.Table{Classes: predictor.Model.Classes(), Rows: rows}.Answers()
	if predictor.Windows.Length == 0 {
		reply(w, http.StatusOK, answers[0])
	} else {
		reply(w, http.StatusOK, answers)
	}
	return nil
}

// compute sends a short clip into a batch. All else fills the cores, so it takes turns, and stops if its client leaves.
func (s *server) compute(ctx context.Context, predictor model.Predictor, body *upload) (rows []prediction.Row, err error) {
	if predictor.Windows.Length == 0 && !body.isLong {
		row, err := s.batchers[targetsOf(predictor)].predict(ctx, body.clip)
		return []prediction.Row{row}, err
	}
	err = s.inTurn(ctx, body, func(samples []float32) (err error) {
		if predictor.Windows.Length == 0 {
			rows, err = predictor.Predict(ctx, model.Audio{Samples: samples})
		} else {
			rows, err = s.timeline(ctx, predictor, corpus.Clip{}, samples, func(float64) {})
		}
		return err
	})
	return rows, err
}

// timeline predicts the windows or events of a clip. It tells progress what share of the samples it has taken.
func (s *server) timeline(ctx context.Context, predictor model.Predictor, clip corpus.Clip, samples []float32,
	progress func(share float64)) (rows []prediction.Row, err error) {
	windows := predictor.Windows
	if float64(windows.Count(lengthOf(samples))-1)*windows.Length.Seconds() > maxOverlap*s.limits.Audio.Seconds() {
		return nil, refuse(http.StatusRequestEntityTooLarge, "the windows add up to more than %s (give a longer hop)",
			inWords(maxOverlap*s.limits.Audio))
	}
	read := func(emit func([]float32) error) error {
		taken := 0
		for block := range slices.Chunk(samples, encoder.SampleRate) {
			if err := emit(block); err != nil {
				return err
			}
			taken += len(block)
			progress(float64(taken) / float64(len(samples)))
		}
		return nil
	}
	err = predictor.Timeline(ctx, model.Recording{Clip: clip, Read: read}, model.Collect(&rows))
	return rows, err
}

func lengthOf(samples []float32) time.Duration {
	return time.Duration(len(samples)) * encoder.SampleTime
}
