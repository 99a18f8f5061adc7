package main_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"soundbite"
	"soundbite/internal/testenv"
)

// sameAnswer is how far two interfaces' numbers may lie apart.
const sameAnswer = 1e-4

// question is what is asked about a recording. Its keys are those of Python's `timeline`, with times in seconds.
type question struct {
	Window float64 `json:"window,omitzero"`
	Hop    float64 `json:"hop,omitzero"`
	Events bool    `json:"events"`
	Target string  `json:"target,omitzero"`

	Threshold   float64 `json:"threshold,omitzero"`
	MaxGap      float64 `json:"max_gap,omitzero"`
	MinDuration float64 `json:"min_duration,omitzero"`
}

var questions = map[string]question{
	"the whole":             {},
	"windows":               {Window: 0.6},
	"overlapping windows":   {Window: 0.6, Hop: 0.25},
	"events":                {Events: true},
	"events of a window":    {Events: true, Window: 0.6},
	"long and sure events":  {Events: true, Window: 0.6, Threshold: 0.7, MaxGap: 0.5, MinDuration: 1},
	"one target":            {Target: "side"},
	"windows of one target": {Target: "side", Window: 0.6},
	"events of one target":  {Target: "side", Window: 0.6, Events: true},
	"an unknown target":     {Target: "age"},
}

// refusalOf returns what the refusal of a question must say, or "" if a kind of model must answer it.
func refusalOf(kind string, q question) string {
	several := kind == "[several targets]"
	switch {
	case q.Target != "" && kind == "[a number]" && q.Events:
		return "one target|a number"
	case q.Target != "" && !several:
		return "the model has one target"
	case q.Target == "age":
		return "no target age, only label, side"
	case q.Events && q.Target == "" && several:
		return "takes one target, and the model has label, side"
	case q.Events && kind == "[a number]":
		return "predicts a number"
	}
	return ""
}

func (q question) isWhole() bool { return q.Window == 0 && !q.Events }

// parameters returns the question as the service takes it. The command's flags have the same names.
func (q question) parameters() url.Values {
	parameters := url.Values{}
	times := map[string]float64{"window": q.Window, "hop": q.Hop, "max-gap": q.MaxGap, "min-duration": q.MinDuration}
	for name, seconds := range times {
		if seconds > 0 {
			parameters.Set(name, fmt.Sprint(seconds, "s"))
		}
	}
	if q.Events {
		parameters.Set("events", "true")
	}
	if q.Threshold > 0 {
		parameters.Set("threshold", fmt.Sprint(q.Threshold))
	}
	if q.Target != "" {
		parameters.Set("target", q.Target)
	}
	return parameters
}

func (q question) use() (use soundbite.Use) {
	use.Window, use.Hop = time.Duration(q.Window*1e9), time.Duration(q.Hop*1e9)
	use.MaxGap, use.MinDuration = time.Duration(q.MaxGap*1e9), time.Duration(q.MinDuration*1e9)
	use.Events, use.Threshold, use.Target, use.NoCache = q.Events, q.Threshold, q.Target, true
	return use
}

// subject is a model and a recording, with what the interfaces need to be asked about them.
type subject struct {
	model, recording, service string
	samples                   []float32
}

// An asker returns an interface's answer as the rows of the command's CSV, or its refusal.
type asker func(t *testing.T, s subject, q question) ([]row, error)

func askCommand(t *testing.T, s subject, q question) ([]row, error) {
	return askProgram(t, q, nil, s.model, s.recording)
}

func askPipe(t *testing.T, s subject, q question) ([]row, error) {
	return askProgram(t, q, readFile(t, s.recording), s.model, "-")
}

func askProgram(t *testing.T, q question, stdin []byte, model, input string) ([]row, error) {
	args := []string{"predict", model, input, "--quiet"}
	for name, value := range q.parameters() {
		args = append(args, "--"+name+"="+value[0])
	}
	got := newShell(t, "").pipe(stdin, args...)
	if got.status != 0 {
		return nil, errors.New(got.stderr)
	}
	return parseRows(t, got.stdout), nil
}

func askService(t *testing.T, s subject, q question) ([]row, error) {
	status, answer := post(t.Context(), s.service+"?"+q.parameters().Encode(), readFile(t, s.recording))
	if status == http.StatusBadRequest {
		return nil, errors.New(string(answer))
	}
	require.Equal(t, http.StatusOK, status, "%s", answer)
	return rowsOfJSON(t, answer), nil
}

// jsonAnswer is a prediction as the service and Python give it.
type jsonAnswer struct {
	Start, End float64
	Predicted  any
	Scores     map[string]float64
	Note       string
	Targets    map[string]jsonAnswer
}

// rowsOfJSON takes one prediction, or a list.
func rowsOfJSON(t *testing.T, data []byte) (rows []row) {
	t.Helper()
	if !bytes.HasPrefix(data, []byte("[")) {
		data = slices.Concat([]byte("["), data, []byte("]"))
	}
	var answers []jsonAnswer
	require.NoError(t, json.Unmarshal(data, &answers), "%s", data)
	for _, answer := range answers {
		rows = append(rows, answer.row())
	}
	return rows
}

func (a jsonAnswer) row() row {
	cells := row{"start": fmt.Sprint(a.Start), "end": fmt.Sprint(a.End), "note": a.Note}
	add := func(suffix string, own jsonAnswer) {
		cells["predicted"+suffix] = fmt.Sprint(own.Predicted)
		for class, score := range own.Scores {
			cells["score"+suffix+"_"+class] = fmt.Sprint(score)
		}
	}
	for name, own := range a.Targets {
		add("_"+name, own)
	}
	if len(a.Targets) == 0 {
		add("", a)
	}
	return cells
}

func rowOfGo(classes []string, prediction soundbite.Prediction) row {
	byClass := func(classes []string, scores []float64) map[string]float64 {
		named := map[string]float64{}
		for i, score := range scores {
			named[classes[i]] = score
		}
		return named
	}
	answer := jsonAnswer{
		Start: prediction.Start, End: prediction.End, Note: prediction.Note,
		Predicted: prediction.Predicted, Scores: byClass(classes, prediction.Scores), Targets: map[string]jsonAnswer{},
	}
	for _, target := range prediction.Targets {
		answer.Targets[target.Name] = jsonAnswer{Predicted: target.Predicted, Scores: byClass(target.Classes, target.Scores)}
	}
	return answer.row()
}

func loadModel(t *testing.T, path string) *soundbite.Model {
	model, err := soundbite.Load(path)
	require.NoError(t, err)
	return model
}

func askGoModel(t *testing.T, s subject, q question) (rows []row, err error) {
	predictions, err := loadModel(t, s.model).Predict(t.Context(), []string{s.recording}, q.use())
	for _, prediction := range predictions.Rows {
		rows = append(rows, rowOfGo(predictions.Classes, prediction))
	}
	return rows, err
}

func askGoPredictor(t *testing.T, s subject, q question) ([]row, error) {
	predictor, err := soundbite.Open(t.Context(), loadModel(t, s.model), q.use())
	if err != nil {
		return nil, err
	}
	defer predictor.Close()
	prediction, err := predictor.Predict(t.Context(), s.samples, soundbite.SampleRate)
	return []row{rowOfGo(predictor.Classes, prediction)}, err
}

func askGoStream(t *testing.T, s subject, q question) (rows []row, err error) {
	predictor, err := soundbite.Open(t.Context(), loadModel(t, s.model), q.use())
	if err != nil {
		return nil, err
	}
	defer predictor.Close()
	for prediction, err := range predictor.Stream(t.Context(), slices.Chunk(s.samples, 777)) {
		if err != nil {
			return nil, err
		}
		rows = append(rows, rowOfGo(predictor.Classes, prediction))
	}
	return rows, nil
}

// pythonAnswers asks all the questions in one process, as Python is slow to start. An answer is a prediction, a
// list of them, or the text of a refusal.
func pythonAnswers(t *testing.T, s subject) (answers map[string]json.RawMessage) {
	python := os.Getenv("SOUNDBITE_PYTHON")
	if python == "" {
		t.Skip("SOUNDBITE_PYTHON does not name a Python with numpy and pandas, as it does in scripts/test-python")
	}
	asked, err := json.Marshal(map[string]any{"model": s.model, "samples": s.samples, "questions": questions})
	require.NoError(t, err)
	var stderr strings.Builder
	command := exec.CommandContext(t.Context(), python, "-B", filepath.Join("testdata", "ask.py"))
	command.Env = append(os.Environ(), "PYTHONPATH="+testenv.Repo("python"))
	command.Stdin, command.Stderr = bytes.NewReader(asked), &stderr
	output, err := command.Output()
	require.NoError(t, err, &stderr)
	require.NoError(t, json.Unmarshal(output, &answers))
	return answers
}

// withoutForm leaves out what only some interfaces write: the file's name, empty cells, and the times of a whole clip.
func withoutForm(q question, rows []row) []row {
	for _, cells := range rows {
		maps.DeleteFunc(cells, func(column, cell string) bool {
			return column == "file" || cell == "" || q.isWhole() && (column == "start" || column == "end")
		})
	}
	return rows
}

// changingRecording has one label and side, then silence, then the others.
func changingRecording() (samples []float32) {
	for _, take := range []int{2, 6, 10, silentTake, silentTake, silentTake, 1, 5, 9} {
		samples = append(samples, plantedSound(9, take)...)
	}
	return samples[:len(samples)-1234] // so that the last window is not whole
}

// assertSameAnswer compares an interface's answer with the command's rows, or with the refusal that is due.
func assertSameAnswer(t *testing.T, want []row, refusal string, got []row, err error) {
	t.Helper()
	if refusal != "" {
		require.Error(t, err, "it is answered, and must be refused")
		assert.Regexp(t, refusal, err.Error())
		return
	}
	require.NoError(t, err)
	assertRows(t, want, got, sameAnswer)
	assertRows(t, got, want, sameAnswer)
}

func TestEveryInterfaceGivesOneAnswer(t *testing.T) {
	for _, kind := range []string{"[classes]", "[a number]", "[several targets]", "[a threshold]", "[windows]", "[tuned]"} {
		t.Run(strings.Trim(kind, "[]"), func(t *testing.T) {
			t.Parallel()
			s := subject{model: trainPlanted(t, kind, "--precision float32"), samples: changingRecording()}
			s.recording = testenv.WriteWAV(t, filepath.Join(t.TempDir(), "recording.wav"), s.samples)
			s.service = startService(t, s.model)

			want := map[string][]row{}
			for name, q := range questions {
				rows, err := askCommand(t, s, q)
				want[name] = withoutForm(q, rows)
				assertSameAnswer(t, want[name], refusalOf(kind, q), want[name], err)
				if err == nil && q.Window > 0 {
					assertHearsTheChange(t, q, want[name])
				}
			}
			check := func(t *testing.T, name string, ask asker) {
				t.Run(name, func(t *testing.T) {
					q := questions[name]
					got, err := ask(t, s, q)
					assertSameAnswer(t, want[name], refusalOf(kind, q), withoutForm(q, got), err)
				})
			}
			for way, ask := range map[string]asker{
				"pipe": askPipe, "service": askService,
				"Model.Predict": askGoModel, "Predictor.Predict": askGoPredictor, "Predictor.Stream": askGoStream,
			} {
				t.Run(way, func(t *testing.T) {
					for name, q := range questions {
						if q.isWhole() || way != "Predictor.Predict" { // which gives one prediction
							check(t, name, ask)
						}
					}
				})
			}
			t.Run("Python", func(t *testing.T) {
				answers := pythonAnswers(t, s)
				for name := range questions {
					check(t, name, func(t *testing.T, _ subject, _ question) ([]row, error) {
						if bytes.HasPrefix(answers[name], []byte(`"`)) {
							return nil, errors.New(string(answers[name]))
						}
						return rowsOfJSON(t, answers[name]), nil
					})
				}
			})
		})
	}
}

// assertHearsTheChange checks that the one answer about changingRecording is also the right one.
func assertHearsTheChange(t *testing.T, q question, timeline []row) {
	t.Helper()
	before, after := 0, 1
	if q.Target == "side" {
		before, after = 1, 0
	}
	first, last := timeline[0], timeline[len(timeline)-1]
	assert.True(t, isRight(first["predicted"]+first["predicted_label"], before), "%+v starts with %v", q, first)
	assert.True(t, isRight(last["predicted"]+last["predicted_label"], after), "%+v ends with %v", q, last)
	assert.True(t, slices.ContainsFunc(timeline, func(cells row) bool { return cells["note"] == "no signal" }), timeline)
}

func TestGoDecidesForEachUnitAsTheCommandDoes(t *testing.T) {
	t.Parallel()
	for kind, target := range map[string]string{"[a threshold]": "", "[a number]": "", "[several targets]": "side"} {
		t.Run(kind, func(t *testing.T) {
			model, sh := trainPlanted(t, kind, "--precision float32"), newShell(t, t.TempDir())
			corpus := sh.path(newSpeakers(nil).write(t, sh.dir))
			want := parseRows(t, sh.run("predict", model, corpus, "--unit", "session", "--target", target).stdout)
			require.Len(t, want, 2)

			use := question{Target: target}.use()
			use.Unit = "session"
			predictions, err := loadModel(t, model).Predict(t.Context(), []string{corpus}, use)
			require.NoError(t, err)
			var got []row
			for _, prediction := range predictions.Rows {
				cells := rowOfGo(predictions.Classes, prediction)
				cells["unit"], cells["label"] = prediction.File, prediction.Label
				got = append(got, cells)
			}
			assertRows(t, want, got, sameAnswer)
		})
	}
}
