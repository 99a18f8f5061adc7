package serve

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strconv"
	"time"

	"soundbite/extract"
	"soundbite/internal/model/recipe"
	"soundbite/internal/plumbing/wording"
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
		case "threshold":
			q.Threshold, err = strconv.ParseFloat(value, 64)
		case "max-gap":
			q.MaxGap, err = time.ParseDuration(value)
		case "min-duration":
			q.MinDuration, err = time.ParseDuration(value)
		default:
			err = errors.New("there is no such parameter")
		}
		if err != nil {
			return q, fmt.Errorf("%.40s: %w (write ?window=3s&hop=1s&events=true&target=NAME)", name, err)
		}
	}
	return q, nil
}

// admitting gives a handler one of the places in hand, and replies with its error if it has one.
func (s *server) admitting(handle func(http.ResponseWriter, *http.Request) error) http.HandlerFunc {
	inHand := func(w http.ResponseWriter, request *http.Request) error {
		select {
		case s.inHand <- struct{}{}:
			defer func() { <-s.inHand }()
			return handle(w, request)
		default:
			return refuse(http.StatusServiceUnavailable, "%d requests are in hand already (try again)", s.limits.Requests)
		}
	}
	return func(w http.ResponseWriter, request *http.Request) {
		err := inHand(w, request)
		if err == nil {
			return
		}
		status := statusOf(err)
		if status == http.StatusServiceUnavailable {
			w.Header().Set("Retry-After", "1")
		}
		w.Header().Set("Connection", "close") // or the rest of the body would be waited for
		replyError(w, status, err)
	}
}

func statusOf(err error) int {
	if refused, ok := errors.AsType[refusal](err); ok {
		return refused.status
	}
	if errors.Is(err, extract.ErrUnusable) {
		return http.StatusBadRequest
	}
	return http.StatusInternalServerError
}

func reply(w http.ResponseWriter, status int, content any) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	writeLine(w, content)
}

func replyError(w http.ResponseWriter, status int, err error) {
	reply(w, status, map[string]string{"error": err.Error()})
}

// writeLine writes a line of JSON. It fails only if the client has gone, which ends the request's context.
func writeLine(w http.ResponseWriter, content any) {
	_ = http.NewResponseController(w).SetWriteDeadline(time.Now().Add(patience))
	_ = json.NewEncoder(w).Encode(content)
}

// inWords writes a limit as "2 hours", where Go writes "2h0m0s".
func inWords(limit time.Duration) string {
	switch {
	case limit%time.Hour == 0:
		return wording.Counted(int(limit/time.Hour), "hour")
	case limit%time.Minute == 0:
		return wording.Counted(int(limit/time.Minute), "minute")
	}
	return fmt.Sprintf("%g s", limit.Seconds())
}
