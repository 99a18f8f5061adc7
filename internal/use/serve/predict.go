package serve

import (
	"context"
	"errors"
	"net/http"
	"slices"
	"time"

	"soundbite/encoder"
	"soundbite/extract"
	"soundbite/internal/model"
	"soundbite/internal/model/prediction"
)

// predict handles POST /predict.
func (s *server) predict(w http.ResponseWriter, request *http.Request) {
	answer, err := s.answer(w, request)
	_ = http.NewResponseController(w).SetWriteDeadline(time.Now().Add(s.limits.Upload)) // cannot fail with net/http
	if err == nil {
		reply(w, http.StatusOK, answer)
		return
	}
	status := http.StatusInternalServerError
	if refused, ok := errors.AsType[refusal](err); ok {
		status = refused.status
	} else if errors.Is(err, extract.ErrUnusable) {
		status = http.StatusBadRequest
	}
	w.Header().Set("Connection", "close") // or the rest of the body would be waited for
	replyError(w, status, err)
}

// answer returns a clip's prediction, or a list of those of its windows or events.
func (s *server) answer(w http.ResponseWriter, request *http.Request) (any, error) {
	select {
	case s.inHand <- struct{}{}:
		defer func() { <-s.inHand }()
	default:
		w.Header().Set("Retry-After", "1")
		return nil, refuse(http.StatusServiceUnavailable, "%d requests are in hand already (try again)", s.limits.Requests)
	}
	question, err := questionOf(request.URL.Query())
	if err != nil {
		return nil, refusal{http.StatusBadRequest, err}
	}
	predictor, err := s.predictor.Asking(question)
	if err != nil {
		return nil, refusal{http.StatusBadRequest, err}
	}
	samples, err := receive(w, request, s.limits)
	if err != nil {
		return nil, err
	}

	rows, err := s.compute(request.Context(), predictor, samples)
	if err != nil {
		return nil, err
	}
	answers := prediction.Table{Classes: predictor.Model.Classes(), Rows: rows}.Answers()
	if predictor.Windows.Length == 0 {
		return answers[0], nil
	}
	return answers, nil
}

// compute sends a short clip into a batch. All else fills the cores, so it takes turns, and stops if its client leaves.
func (s *server) compute(ctx context.Context, predictor model.Predictor, samples []float32) ([]prediction.Row, error) {
	windows := predictor.Windows
	if windows.Length == 0 && len(samples) <= batchSamplesPerCore {
		row, err := s.batchers[targetsOf(predictor)].predict(ctx, samples)
		return []prediction.Row{row}, err
	}
	length := time.Duration(len(samples)) * encoder.SampleTime
	if float64(windows.Count(length)-1)*windows.Length.Seconds() > maxOverlap*s.limits.Audio.Seconds() {
		return nil, refuse(http.StatusRequestEntityTooLarge, "the windows add up past the limit of %v (give a longer hop)", maxOverlap*s.limits.Audio)
	}
	select {
	case s.longWork <- struct{}{}:
		defer func() { <-s.longWork }()
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	if windows.Length == 0 {
		return predictor.Predict(ctx, model.Audio{Samples: samples})
	}
	return timeline(ctx, predictor, samples)
}

func timeline(ctx context.Context, predictor model.Predictor, samples []float32) (rows []prediction.Row, err error) {
	read := func(emit func([]float32) error) error {
		for block := range slices.Chunk(samples, encoder.SampleRate) {
			if err := emit(block); err != nil {
				return err
			}
		}
		return nil
	}
	err = predictor.Timeline(ctx, model.Recording{Read: read}, model.Collect(&rows))
	return rows, err
}
