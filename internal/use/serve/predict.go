package serve

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"soundbite/audio"
	"soundbite/corpus"
	"soundbite/encoder"
	"soundbite/extract"
	pipeline "soundbite/internal/model"
	"soundbite/internal/model/prediction"
	"soundbite/internal/model/recipe"
)

// refusal is an error that is the client's to mend, with its HTTP status.
type refusal struct {
	status int
	error
}

func refuse(status int, format string, args ...any) error {
	return refusal{status, fmt.Errorf(format, args...)}
}

func (s *server) predict(w http.ResponseWriter, request *http.Request) {
	answer, err := s.answer(w, request)
	control := http.NewResponseController(w)
	_ = control.SetWriteDeadline(time.Now().Add(s.Upload)) // every connection of net/http has deadlines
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
	reply(w, status, map[string]string{"error": err.Error()})
}

func (s *server) answer(w http.ResponseWriter, request *http.Request) (any, error) {
	select {
	case s.inHand <- struct{}{}:
		defer func() { <-s.inHand }()
	default:
		w.Header().Set("Retry-After", "1")
		return nil, refuse(http.StatusServiceUnavailable, "%d requests are in hand already (try again)", s.Requests)
	}
	predictor, err := s.windowed(request.URL.Query())
	if err != nil {
		return nil, refusal{http.StatusBadRequest, err}
	}
	samples, err := s.receive(w, request)
	if err != nil {
		return nil, err
	}
	predictions := prediction.Table{Classes: predictor.Model.Classes}
	if predictor.Plan.Windows.Length > 0 {
		predictions.Rows, err = s.timeline(request.Context(), predictor, samples)
		return predictions.Answers(), err
	}
	row, err := s.batcher.predict(samples)
	predictions.Rows = append(predictions.Rows, row)
	return predictions.Answers()[0], err
}

// windowed reads the parameters window, hop and events.
func (s *server) windowed(query url.Values) (*pipeline.Predictor, error) {
	var use recipe.Use
	for name := range query {
		var err error
		switch value := query.Get(name); name {
		case "window":
			use.Window, err = time.ParseDuration(value)
		case "hop":
			use.Hop, err = time.ParseDuration(value)
		case "events":
			use.Events, err = strconv.ParseBool(cmp.Or(value, "true"))
		default:
			err = errors.New("there is no such parameter")
		}
		if err != nil {
			return nil, fmt.Errorf("%.40s: %w (write ?window=3s&hop=1s&events=true)", name, err)
		}
	}
	return s.predictor.Windowed(use)
}

// receive reads and decodes the body.
func (s *server) receive(w http.ResponseWriter, request *http.Request) ([]float32, error) {
	tooLarge := refuse(http.StatusRequestEntityTooLarge, "the body is past the limit of %d bytes", s.Bytes)
	if request.ContentLength > s.Bytes {
		return nil, tooLarge
	}
	if strings.HasPrefix(request.Header.Get("Content-Type"), "multipart/") {
		return nil, refuse(http.StatusBadRequest, "send the audio file itself as the body, as curl --data-binary does, and not a form")
	}
	body, err := io.ReadAll(http.MaxBytesReader(w, request.Body, s.Bytes))
	switch _, overflowed := errors.AsType[*http.MaxBytesError](err); {
	case overflowed:
		return nil, tooLarge
	case errors.Is(err, os.ErrDeadlineExceeded):
		return nil, refuse(http.StatusRequestTimeout, "the request took more than %v to arrive", s.Upload)
	case err != nil:
		return nil, refusal{http.StatusBadRequest, err}
	}
	samples, err := audio.Decode(request.Context(), body, encoder.SampleRate, s.Audio.Seconds())
	switch {
	case errors.Is(err, audio.ErrTooLong):
		return nil, refuse(http.StatusRequestEntityTooLarge, "the audio is past the limit of %v", s.Audio)
	case err != nil:
		return nil, refuse(http.StatusBadRequest, "the body is no usable audio: %w", err)
	}
	return samples, nil
}

// timeline computes one at a time, as each fills the cores.
func (s *server) timeline(ctx context.Context, predictor *pipeline.Predictor, samples []float32) (rows []prediction.Row, err error) {
	windows, seconds := predictor.Plan.Windows, float64(len(samples))/encoder.SampleRate
	if seconds*windows.Length.Seconds()/windows.Hop.Seconds() > maxOverlap*s.Audio.Seconds() {
		return nil, refuse(http.StatusRequestEntityTooLarge, "the windows add up past the limit of %v (give a longer hop)", maxOverlap*s.Audio)
	}
	s.timelines <- struct{}{}
	defer func() { <-s.timelines }()
	source := func(emit func([]float32) error) error {
		for block := range slices.Chunk(samples, encoder.SampleRate) {
			if err := emit(block); err != nil {
				return err
			}
		}
		return nil
	}
	err = predictor.Timeline(ctx, corpus.Clip{}, source, predictor.FileBatch(), func(row prediction.Row) error {
		rows = append(rows, row)
		return nil
	})
	return rows, err
}
