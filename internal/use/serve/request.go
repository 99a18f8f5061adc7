package serve

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"strconv"
	"strings"
	"time"

	"soundbite/audio"
	"soundbite/encoder"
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

// questionOf reads a request's parameters.
func questionOf(query url.Values) (q recipe.Question, err error) {
	for name := range query {
		switch value := query.Get(name); name {
		case "target":
			q.Target = value
		case "window":
			q.Window, err = time.ParseDuration(value)
		case "hop":
			q.Hop, err = time.ParseDuration(value)
		case "events":
			q.Events, err = strconv.ParseBool(cmp.Or(value, "true"))
		default:
			err = errors.New("there is no such parameter")
		}
		if err != nil {
			return q, fmt.Errorf("%.40s: %w (write ?window=3s&hop=1s&events=true&target=NAME)", name, err)
		}
	}
	return q, nil
}

// receive reads and decodes the body.
func receive(w http.ResponseWriter, request *http.Request, limits Limits) ([]float32, error) {
	tooLarge := refuse(http.StatusRequestEntityTooLarge, "the body is past the limit of %d bytes", limits.Bytes)
	if request.ContentLength > limits.Bytes {
		return nil, tooLarge
	}
	if strings.HasPrefix(request.Header.Get("Content-Type"), "multipart/") {
		return nil, refuse(http.StatusBadRequest, "send the audio file itself as the body, as curl --data-binary does, and not a form")
	}
	body, err := io.ReadAll(http.MaxBytesReader(w, request.Body, limits.Bytes))
	switch _, overflowed := errors.AsType[*http.MaxBytesError](err); {
	case overflowed:
		return nil, tooLarge
	case errors.Is(err, os.ErrDeadlineExceeded):
		return nil, refuse(http.StatusRequestTimeout, "the request took more than %v to arrive", limits.Upload)
	case err != nil:
		return nil, refusal{http.StatusBadRequest, err}
	}
	samples, err := audio.Decode(request.Context(), body, encoder.SampleRate, limits.Audio.Seconds())
	switch {
	case errors.Is(err, audio.ErrTooLong):
		return nil, refuse(http.StatusRequestEntityTooLarge, "the audio is past the limit of %v", limits.Audio)
	case err != nil:
		return nil, refuse(http.StatusBadRequest, "the body is no usable audio: %w", err)
	}
	return samples, nil
}
