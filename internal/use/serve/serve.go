// Package serve answers predictions over HTTP.
package serve

import (
	"context"
	_ "embed"
	"encoding/json"
	"net"
	"net/http"
	"time"

	pipeline "soundbite/internal/model"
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
	Limits
	predictor *pipeline.Predictor
	batcher   *batcher
	// inHand has a place for each request, and timelines one for the timeline that is being computed.
	inHand, timelines chan struct{}
}

// Serve answers until ctx ends, and then finishes the requests in hand.
func Serve(ctx context.Context, listener net.Listener, predictor *pipeline.Predictor, limits Limits) error {
	s := &server{
		Limits: limits, predictor: predictor, batcher: newBatcher(predictor),
		inHand: make(chan struct{}, limits.Requests), timelines: make(chan struct{}, 1),
	}
	routes := http.NewServeMux()
	routes.HandleFunc("POST /predict", s.predict)
	routes.HandleFunc("GET /health", func(w http.ResponseWriter, _ *http.Request) {
		reply(w, http.StatusOK, map[string]string{"status": "ok"})
	})
	routes.HandleFunc("GET /classes", func(w http.ResponseWriter, _ *http.Request) {
		reply(w, http.StatusOK, map[string][]string{"classes": predictor.Model.Classes})
	})
	routes.HandleFunc("GET /{$}", func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write(page) })
	web := &http.Server{Handler: routes, ReadTimeout: limits.Upload, MaxHeaderBytes: 1 << 16}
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
