// Command simulate-eating writes a simulation of speech while eating: every clip of one corpus as it
// is, and mixed with the chewing of each food in another. It adds the sound of eating, and not its
// effect on articulation. The test partition has speakers and chewing recordings of its own. scripts/simulate-eating runs it.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"log"
	"maps"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"soundbite/audio"
	"soundbite/corpus"
	"soundbite/encoder"
	"soundbite/internal/format/table"
	"soundbite/internal/format/wav"
	"soundbite/internal/part/degrade"
	"soundbite/internal/plumbing/checksum"
	"soundbite/internal/plumbing/disk"
	"soundbite/internal/plumbing/lists"
)

const noFood = "No_Food"

// One speaker in testEvery is held out.
const testEvery = 4

func main() {
	log.SetFlags(0)
	if len(os.Args) != 5 {
		log.Fatal("usage: simulate-eating SPEECH CHEWING OUT DECIBELS")
	}
	decibels, err := strconv.ParseFloat(os.Args[4], 64)
	if err != nil || !(math.Abs(decibels) <= 100) {
		log.Fatalf("%q is not how many decibels the speech is louder than the chewing (use -100 to 100)", os.Args[4])
	}
	if err := simulate(context.Background(), os.Args[1], os.Args[2], os.Args[3], decibels); err != nil {
		log.Fatal(err)
	}
}

// simulate writes the manifest last, so that an interrupted run leaves no corpus.
func simulate(ctx context.Context, speechPath, chewingPath, out string, decibels float64) error {
	speech, err := load(speechPath, "speaker", "text")
	if err != nil {
		return err
	}
	foods, err := readFoods(ctx, chewingPath)
	if err != nil {
		return err
	}
	if err := errors.Join(os.MkdirAll(filepath.Dir(out), 0o750), os.Mkdir(out, 0o750)); err != nil {
		return fmt.Errorf("%w (name a new folder)", err)
	}
	conditions := append([]string{noFood}, slices.Sorted(maps.Keys(foods))...)
	speakers := lists.Distinct(lists.Map(speech.Clips, func(clip corpus.Clip) string { return clip.Speaker }))
	var rows [][]string
	for i, clip := range speech.Clips {
		samples, err := audio.Read(ctx, clip.Segment, encoder.SampleRate)
		if err != nil {
			return fmt.Errorf("%s: %w", clip.Origin, err)
		}
		partition := corpus.Train
		if slices.Index(speakers, clip.Speaker)%testEvery == 0 {
			partition = corpus.Test
		}
		name := func(condition int) string { return fmt.Sprintf("simulated_%05d_%d.wav", i, condition) }
		original := name(0)
		for c, condition := range conditions {
			file := name(c)
			mixed, random := samples, rand.New(rand.NewPCG(checksum.Seed(clip.File, condition), 0))
			if condition != noFood {
				mixed = degrade.Mix(samples, degrade.Excerpt(random, foods[condition][partition], len(samples)), decibels)
			}
			if err := os.WriteFile(filepath.Join(out, file), wav.Encode(mixed, encoder.SampleRate), 0o666); err != nil {
				return err
			}
			rows = append(rows, []string{file, clip.Speaker, condition, partition, clip.Text, original})
		}
	}
	return disk.Write(filepath.Join(out, "manifest.csv"), func(w io.Writer) error {
		return table.Write(w, []string{"file", "speaker", "label", "partition", "text", corpus.MadeFrom}, rows)
	})
}

func load(path string, columns ...string) (*corpus.Corpus, error) {
	loaded, err := corpus.Load(path, corpus.Options{})
	if err != nil {
		return nil, err
	}
	return loaded, loaded.Require(columns...)
}

// readFoods returns each label's chewing by partition: its last recording for the test, and the others joined.
// It names and passes over missing recordings, and labels that have only one.
func readFoods(ctx context.Context, path string) (map[string]map[string][]float32, error) {
	chewing, err := load(path, "label")
	if err != nil {
		return nil, err
	}
	recordings := map[string][][]float32{}
	for _, clip := range chewing.Clips {
		samples, err := audio.Read(ctx, clip.Segment, encoder.SampleRate)
		switch {
		case errors.Is(err, fs.ErrNotExist):
			log.Printf("%s: left out: %v", clip.Origin, err)
		case err != nil:
			return nil, fmt.Errorf("%s: %w", clip.Origin, err)
		case clip.Label != "" && clip.Label != noFood:
			recordings[clip.Label] = append(recordings[clip.Label], samples)
		}
	}
	foods := map[string]map[string][]float32{}
	for food, all := range recordings {
		if last := len(all) - 1; last > 0 {
			foods[food] = map[string][]float32{corpus.Train: slices.Concat(all[:last]...), corpus.Test: all[last]}
		} else {
			log.Printf("%s: left out, as its one recording cannot serve both training and test", food)
		}
	}
	if len(foods) == 0 {
		return nil, fmt.Errorf("%s has no food with two recordings", path)
	}
	return foods, nil
}
