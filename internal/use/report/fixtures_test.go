package report

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"

	"gonum.org/v1/gonum/floats"

	"soundbite/acoustic"
	"soundbite/internal/judge/record"
	"soundbite/internal/judge/score"
	"soundbite/internal/model/prediction"
)

var (
	foods   = []string{"Apple", "Banana", "Biscuit", "Crisp", "Haribo", "Nectarine", "No_Food"}
	awkward = []string{"<script>alert(1)</script>", "a&b_c%", "=1+1", "苹果", "Яблоко", "[x]|*y*", "🍎", "a label that is far longer than any chart has room for"}
)

// A study is a synthetic run with everything that Write takes.
type study struct {
	run          record.Run
	predictions  prediction.Table
	spectrograms []Spectrogram
	listen       Listener
}

func (s study) write(dir string) error {
	return Write(dir, s.run, s.predictions, s.spectrograms, s.listen)
}

// guesses makes predictions that favour the label, by skill, and its neighbours.
func guesses(classes []string, speakers, clips int, skill float64, seed uint64) prediction.Table {
	random, p := rand.New(rand.NewPCG(seed, 0)), prediction.Table{Classes: classes}
	for i := range clips {
		class, speaker := i%len(classes), i*speakers/clips
		scores := make([]float64, len(classes))
		for k := range scores {
			scores[k] = random.NormFloat64() + (skill+0.6*math.Sin(float64(speaker)))/(1+math.Pow(float64(k-class), 2))
		}
		name := fmt.Sprintf("Prob%02d", speaker+1)
		p.Rows = append(p.Rows, prediction.Row{File: fmt.Sprintf("wav/train_%04d.wav", i), Speaker: name, Fold: name,
			Label: classes[class], Predicted: classes[floats.MaxIdx(scores)], Scores: scores,
			Columns: map[string]string{"speech type": []string{"read", "read", "spontaneous"}[i%3]}})
	}
	return p
}

func studyOf(p prediction.Table) study {
	system := record.System{Name: "only", Features: "cbp(block2,block4,1000)", Pool: "chunks", Classifier: "rnn2"}
	system.Score, system.Test = score.Of(p, []string{"speech type"})
	return study{predictions: p, run: record.Run{Headline: system, Systems: []record.System{system},
		Made: record.Provenance{Soundbite: "1.0", Libtorch: "2.10.0", Device: "cpu", Corpus: "synthetic/manifest.csv", Split: "loso", Seconds: 83.21,
			Encoders: map[string]string{"facebook/wav2vec2-base-960h": "9c1f0a7e5b3d"}, Recipe: "version = 1\nfeatures = ['cbp(block2,block4,1000)']\n"}}}
}

func classification(classes []string, speakers, clips int) study {
	s := studyOf(guesses(classes, speakers, clips, 3, 1))
	random := rand.New(rand.NewPCG(2, 0))
	for range speakers {
		losses, rate := make([]float64, 100), 12+8*random.Float64()
		for epoch := range losses {
			losses[epoch] = 0.1 + 1.8*math.Exp(-float64(epoch)/rate) + 0.03*random.Float64()
		}
		s.run.Headline.Losses = append(s.run.Headline.Losses, losses)
	}
	s.run.Headline.Seeds = []float64{s.run.Headline.Score.Value, 71.2, 73.9}
	for i, class := range classes {
		samples := make([]float32, 2*acoustic.SampleRate)
		for t := range samples {
			phase := float64(t) * (0.05 + 0.005*float64(i%7) + 3e-7*float64(t))
			samples[t] = float32(math.Mod(phase/math.Pi, 2)*max(0, math.Sin(float64(t)/1500)) + 0.004*float64(i%7)*random.NormFloat64())
		}
		s.spectrograms = append(s.spectrograms, Spectrogram{class, acoustic.Spectrogram(samples)})
		s.run.Centres = append(s.run.Centres, make([]float64, len(classes)))
		for j := range classes {
			s.run.Centres[i][j] = math.Hypot(float64(i-j), 3*(math.Sin(float64(i*i))-math.Sin(float64(j*j))))
		}
	}
	return s
}

// swept adds an adapted sweep over layers and two classifiers, with all that a run can remark on.
func (s study) swept(layers int) study {
	s.run.Systems, s.run.Adapted = nil, "speaker"
	for i := range 2 * layers {
		layer, tap := i%layers, "block"+strconv.Itoa(i%layers)
		system := record.System{Name: strconv.Itoa(i), Features: tap, Tap: tap, Pool: "meanstd", Classifier: []string{"ridge", "svm"}[i/layers]}
		skill := 1.8 - 0.3*float64(i/layers) + 1.3*math.Sin(3*math.Sqrt(float64(layer)/float64(layers)))
		system.Score, _ = score.Of(guesses(s.predictions.Classes, 20, 945, skill, uint64(i)), nil)
		s.run.Systems = append(s.run.Systems, system)
	}
	s.run.Optimistic = slices.MaxFunc(s.run.Systems, func(a, b record.System) int { return int(1000 * (a.Score.Value - b.Score.Value)) }).Name
	for fold := range 20 {
		s.run.Headline.Choices = append(s.run.Headline.Choices, record.Choice{Fold: strconv.Itoa(fold), System: strconv.Itoa(2 + fold%7/3), Setting: "alpha=100"})
	}
	s.run.Notes = []string{"The 12 test rows are left out."}
	s.run.Skipped = []record.Skipped{{File: "wav/train_0007.wav", Cause: "it has 12 ms of audio; the encoder needs 25 ms"}}
	return s
}

func regression(speakers, clips int) study {
	p, random := guesses(foods, speakers, clips, 0, 1), rand.New(rand.NewPCG(3, 0))
	p.Classes = nil
	for i := range p.Rows {
		label := random.NormFloat64()
		p.Rows[i].Label, p.Rows[i].Predicted, p.Rows[i].Scores = fmt.Sprintf("%.2f", label), fmt.Sprintf("%.4f", 0.6*label+0.4*random.NormFloat64()), nil
	}
	s := studyOf(p)
	for i, name := range acoustic.FeatureNames()[:20] {
		s.run.Predictive = append(s.run.Predictive, record.Predictive{Feature: name, R2: 2 / float64(5+i)})
	}
	return s
}

// challenge has a test partition without speakers, and with labels or without.
func challenge(heldOutClips int, labelled bool) study {
	p := guesses(foods, 10, heldOutClips+469, 3, 1)
	for i := heldOutClips; i < len(p.Rows); i++ {
		if p.Rows[i].Fold, p.Rows[i].Speaker = prediction.TestFold, ""; !labelled {
			p.Rows[i].Label = ""
		}
	}
	return studyOf(p)
}

func large() study {
	classes := make([]string, 50)
	for i := range classes {
		classes[i] = fmt.Sprintf("class %d", i)
	}
	return classification(classes, 200, 50_000).swept(50)
}
