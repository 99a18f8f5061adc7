// Package serve answers predictions over HTTP.
package serve

import (
	"context"
	_ "embed"
	"encoding/json"
	"net"
	"net/http"
	"strings"
	"time"

	"soundbite/internal/model"
	"soundbite/internal/model/recipe"
	"soundbite/internal/plumbing/lists"
)

// Limits bound what clients may ask of a server.
type Limits struct {
	// Bytes bounds a body, and Audio the recording that it holds.
	Bytes int64
	Audio time.Duration
	// Upload is how long a request may take to arrive.
	Upload time.Duration
	// Requests is how many may be in hand at once.
	Requests int
}

// DefaultLimits hold the memory of the requests in hand under 5 GB.
var DefaultLimits = Limits{Bytes: 32 << 20, Audio: 10 * time.Minute, Upload: 30 * time.Second, Requests: 64}

// maxOverlap bounds the windows of a timeline, in all, as a multiple of Limits.Audio.
const maxOverlap = 4

//go:embed page.html
var page []byte

type server struct {
	limits    Limits
	predictor model.Predictor
	// batchers has one for each target, and one for all together.
	batchers map[string]*batcher
	// inHand has a place for each request, and longWork one for the timeline or long clip that is being computed.
	inHand, longWork chan struct{}
}

func newServer(predictor model.Predictor, limits Limits) (*server, error) {
	s := &server{
		limits: limits, predictor: predictor, batchers: map[string]*batcher{targetsOf(predictor): newBatcher(predictor)},
		inHand: make(chan struct{}, limits.Requests), longWork: make(chan struct{}, 1),
	}
	for _, head := range predictor.Model.Heads {
		only, err := predictor.Asking(recipe.Question{Target: head.Target})
		if err != nil {
			return nil, err
		}
		s.batchers[targetsOf(only)] = newBatcher(only)
	}
	return s, nil
}

// targetsOf names what a predictor predicts.
func targetsOf(predictor model.Predictor) string {
	return strings.Join(lists.Map(predictor.Model.Heads, func(head *model.Head) string { return head.Target }), ",")
}

// Serve answers until ctx ends, and then finishes the requests in hand.
func Serve(ctx context.Context, listener net.Listener, predictor model.Predictor, limits Limits) error {
	s, err := newServer(predictor, limits)
	if err != nil {
		return err
	}
	routes := http.NewServeMux()
	routes.HandleFunc("POST /predict", s.predict)
	routes.HandleFunc("GET /health", func(w http.ResponseWriter, _ *http.Request) {
		reply(w, http.StatusOK, map[string]string{"status": "ok"})
	})
	routes.HandleFunc("GET /classes", func(w http.ResponseWriter, _ *http.Request) {
		reply(w, http.StatusOK, map[string][]string{"classes": predictor.Model.Classes()})
	})
	routes.HandleFunc("GET /{$}", func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write(page) })
	web := &http.Server{Handler: sameSite(routes), ReadTimeout: limits.Upload, MaxHeaderBytes: 1 << 16}
	failed := make(chan error, 1)
	go func() { failed <- web.Serve(listener) }()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
		return web.Shutdown(context.WithoutCancel(ctx))
	}
}

func reply(w http.ResponseWriter, status int, content any) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(content) // the client has gone
}

func replyError(w http.ResponseWriter, status int, err error) {
	reply(w, status, map[string]string{"error": err.Error()})
}
