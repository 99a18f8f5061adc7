package soundbite_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"path/filepath"

	"soundbite/audio"

	"soundbite"
)

// The examples use the synthetic sample and the acoustic features, which need no download.
const (
	sample = "examples/eating"
	clip   = sample + "/audio/voice1_Crisp_1.flac"
)

func ExampleExtract() {
	recipe := soundbite.Recipe{
		Encoder: []string{"testdata/wav2letter/torch7/toy-gpu61.bin"}, // or a name, such as openai/whisper-small
		Grid:    soundbite.Grid{Features: []string{"layer10", "cbp(layer10,layer13,1000)"}, Pool: []string{"mean"}},
		Machine: soundbite.Machine{NoCache: true},
	}
	sets, err := soundbite.Extract(context.Background(), recipe, clip)
	if err != nil {
		log.Fatal(err)
	}
	for _, set := range sets {
		fmt.Println(set.Name, set.Values[0].Rows, set.Values[0].Cols)
	}
	// Output:
	// layer10 1 14
	// cbp(layer10,layer13,1000) 1 1000
}

func ExampleFuse() {
	a := soundbite.Matrix{Rows: 1, Cols: 2, Data: []float32{1, 2}}
	b := soundbite.Matrix{Rows: 1, Cols: 2, Data: []float32{5, 7}}
	fused, err := soundbite.Fuse(a, b, 1000, 0)
	if err != nil {
		log.Fatal(err)
	}
	// Each product of an a and a b lands, with a sign, in one of the 1000 places.
	var squares float32
	for _, value := range fused.Row(0) {
		squares += value * value
	}
	fmt.Printf("%d values, whose squares add up to %.0f\n", fused.Cols, squares)
	// Output: 1000 values, whose squares add up to 370
}

// baseline is the classic system, on two of the sample's classes.
var baseline = soundbite.Recipe{
	Corpus:  sample,
	Where:   []string{"label=No_Food", "label=Crisp"},
	Grid:    soundbite.Grid{Features: []string{"acoustic"}, Classifier: []string{"smo"}},
	Machine: soundbite.Machine{NoCache: true},
}

func ExampleFit() {
	model, err := soundbite.Fit(context.Background(), baseline)
	if err != nil {
		log.Fatal(err)
	}
	dir, err := os.MkdirTemp("", "example")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(dir)
	path := filepath.Join(dir, "eating.model")
	if err := soundbite.Save(model, path); err != nil {
		log.Fatal(err)
	}
	if model, err = soundbite.Load(path); err != nil {
		log.Fatal(err)
	}
	fmt.Println(model.Classes)
	// Output: [Crisp No_Food]
}

func ExampleModel_Predict() {
	ctx := context.Background()
	model, err := soundbite.Fit(ctx, baseline)
	if err != nil {
		log.Fatal(err)
	}
	var use soundbite.Use
	use.NoCache = true
	predictions, err := model.Predict(ctx, []string{clip, sample + "/audio/voice2_No_Food_1.flac"}, use)
	if err != nil {
		log.Fatal(err)
	}
	for _, row := range predictions.Rows {
		fmt.Println(filepath.Base(row.File), row.Predicted)
	}
	// Output:
	// voice1_Crisp_1.flac Crisp
	// voice2_No_Food_1.flac No_Food
}

func ExampleEvaluate() {
	out, err := os.MkdirTemp("", "example")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(out)
	run, err := soundbite.Evaluate(context.Background(), baseline, out)
	if err != nil {
		log.Fatal(err)
	}
	// A run keeps its recipe, from which it can be repeated.
	recipe, err := soundbite.LoadRecipe(filepath.Join(out, "recipe.toml"))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(run.Headline.Score.Metric, "over", run.Headline.Score.Size(), "by", recipe.Split)
	// Output: UAR over 36 clips of 6 speakers by loso
}

func ExampleOpen() {
	ctx := context.Background()
	model, err := soundbite.Fit(ctx, baseline)
	if err != nil {
		log.Fatal(err)
	}
	predictor, err := soundbite.Open(ctx, model, soundbite.Use{})
	if err != nil {
		log.Fatal(err)
	}
	defer predictor.Close()
	samples, err := audio.Read(ctx, audio.Segment{Path: clip}, 44100)
	if err != nil {
		log.Fatal(err)
	}
	prediction, err := predictor.Predict(ctx, samples, 44100)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(prediction.Predicted)
	// Output: Crisp
}
