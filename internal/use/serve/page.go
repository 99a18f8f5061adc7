package serve

import (
	"embed"
	"net/http"

	"soundbite/internal/model"
	"soundbite/internal/model/recipe"
	"soundbite/internal/plumbing/lists"
)

//go:embed page
var pageFiles embed.FS

// pagePolicy lets the page load nothing but its own files, and the recording that it plays.
const pagePolicy = "default-src 'self'; media-src blob:; base-uri 'none'; form-action 'none'"

// routePage adds the page, and the requests under /page/ that only it makes.
func (s *server) routePage(routes *http.ServeMux) {
	routes.HandleFunc("GET /{$}", func(w http.ResponseWriter, request *http.Request) {
		w.Header().Set("Content-Security-Policy", pagePolicy)
		http.ServeFileFS(w, request, pageFiles, "page/index.html")
	})
	routes.Handle("GET /page/{file}", http.FileServerFS(pageFiles))
	routes.HandleFunc("GET /page/model", s.describe)
	routes.HandleFunc("POST /page/analysis", s.admitting(s.analyse))
}

// description is what the page knows of the server before it has a recording.
type description struct {
	Targets []target `json:"targets"`
	// Window is the length of those of a timeline, in seconds.
	Window     float64 `json:"window"`
	MaxBytes   int64   `json:"maxBytes"`
	MaxSeconds float64 `json:"maxSeconds"`
}

type target struct {
	// Name is empty in a model of one target, and Classes is nil for a number.
	Name    string   `json:"name"`
	Classes []string `json:"classes"`
	// Positive is the class that is decided on from a score of Threshold, if there is one.
	Positive  string  `json:"positive"`
	Threshold float64 `json:"threshold"`
}

func (s *server) describe(w http.ResponseWriter, _ *http.Request) {
	reply(w, http.StatusOK, description{
		Targets: lists.Map(s.predictor.Model.Heads, func(head *model.Head) target {
			return target{head.Target, head.Classes, head.Rule.Positive, head.Threshold}
		}),
		Window:   s.timelines[0].Windows.Length.Seconds(),
		MaxBytes: s.limits.Bytes, MaxSeconds: s.limits.Audio.Seconds(),
	})
}

// timelineOf returns the predictor of a target's timeline on the page: of events or, for a number, of windows.
func timelineOf(predictor model.Predictor, head *model.Head) (model.Predictor, error) {
	question := recipe.Question{Target: head.Target, Events: true}
	if head.Classes == nil {
		windows, err := question.Windows(recipe.Data{Window: predictor.Model.Window}.Windows())
		if err != nil {
			return model.Predictor{}, err
		}
		question = recipe.Question{Target: head.Target, Window: windows.Length}
	}
	return predictor.Asking(question)
}
