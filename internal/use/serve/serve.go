// Package serve answers predictions over HTTP.
package serve

import (
	"context"
	"net"
	"net/http"
	"strings"
	"time"

	"golang.org/x/sync/semaphore"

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

// DefaultLimits take an hour of stereo WAV from a field recorder, or two of compressed audio.
var DefaultLimits = Limits{Bytes: 1 << 30, Audio: 2 * time.Hour, Upload: 5 * time.Minute, Requests: 64}

const (
	// maxOverlap bounds the windows of a timeline, in all, as a multiple of Limits.Audio.
	maxOverlap = 4
	// roomForUploads bounds the temporary files of all bodies, unless Limits.Bytes lets one alone be larger.
	roomForUploads = 4 << 30
	// patience is how long a client may take to send its headers, or to read a line of its answer.
	patience = 30 * time.Second
)

type server struct {
	limits    Limits
	predictor model.Predictor
	// batchers has one for each target, and one for all together.
	batchers map[string]*batcher
	// timelines has the page's predictor for each target.
	timelines []model.Predictor
	// inHand has a place for each request, and turn one for the timeline or long clip that is being computed.
	inHand, turn chan struct{}
	// room counts the bytes of the uploads.
	room *semaphore.Weighted
}

func newServer(predictor model.Predictor, limits Limits) (*server, error) {
	s := &server{
		limits: limits, predictor: predictor, batchers: map[string]*batcher{targetsOf(predictor): newBatcher(predictor)},
		inHand: make(chan struct{}, limits.Requests), turn: make(chan struct{}, 1),
		room: semaphore.NewWeighted(max(roomForUploads, limits.Bytes)),
	}
	for _, head := range predictor.Model.Heads {
		only, err := predictor.Asking(recipe.Question{Target: head.Target})
		if err != nil {
			return nil, err
		}
		s.batchers[targetsOf(only)] = newBatcher(only)
		timeline, err := timelineOf(predictor, head)
		if err != nil {
			return nil, err
		}
		s.timelines = append(s.timelines, timeline)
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
	routes.HandleFunc("POST /predict", s.admitting(s.predict))
	routes.HandleFunc("GET /health", func(w http.ResponseWriter, _ *http.Request) {
		reply(w, http.StatusOK, map[string]string{"status": "ok"})
	})
	routes.HandleFunc("GET /classes", func(w http.ResponseWriter, _ *http.Request) {
		reply(w, http.StatusOK, map[string][]string{"classes": predictor.Model.Classes()})
	})
	s.routePage(routes)
	web := &http.Server{
		Handler: sameSite(routes), MaxHeaderBytes: 1 << 16,
		ReadTimeout: limits.Upload, ReadHeaderTimeout: min(patience, limits.Upload), IdleTimeout: patience,
	}
	failed := make(chan error, 1)
	go func() { failed <- web.Serve(listener) }()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
		return web.Shutdown(context.WithoutCancel(ctx))
	}
}
