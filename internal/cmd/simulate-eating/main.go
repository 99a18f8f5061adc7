// Command simulate-eating writes a simulation of speech while eating: every clip of one corpus as it
// is, and mixed with the chewing of each food in another. It adds the sound of eating, and not its
// effect on articulation. scripts/simulate-eating runs it.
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
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"soundbite/audio"
	"soundbite/corpus"
	"soundbite/encoder"
	"soundbite/internal/checksum"
	"soundbite/internal/disk"
	"soundbite/internal/table"
	"soundbite/internal/wav"
)

const noFood = "No_Food"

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
	var rows [][]string
	for i, clip := range speech.Clips {
		samples, err := audio.Read(ctx, clip.Segment, encoder.SampleRate)
		if err != nil {
			return fmt.Errorf("%s: %w", clip.Origin, err)
		}
		for c, condition := range conditions {
			file := fmt.Sprintf("simulated_%05d_%d.wav", i, c)
			mixed := mix(samples, foods[condition], checksum.Seed(clip.File, condition), decibels)
			if err := os.WriteFile(filepath.Join(out, file), wav.Encode(mixed, encoder.SampleRate), 0o666); err != nil {
				return err
			}
			rows = append(rows, []string{file, clip.Speaker, condition, clip.Text})
		}
	}
	return disk.Write(filepath.Join(out, "manifest.csv"), func(w io.Writer) error {
		return table.Write(w, []string{"file", "speaker", "label", "text"}, rows)
	})
}

func load(path string, columns ...string) (*corpus.Corpus, error) {
	loaded, err := corpus.Load(path, corpus.Options{})
	if err != nil {
		return nil, err
	}
	return loaded, loaded.Require(columns...)
}

// readFoods joins the recordings of each label. It names and passes over those that are missing.
func readFoods(ctx context.Context, path string) (map[string][]float32, error) {
	chewing, err := load(path, "label")
	if err != nil {
		return nil, err
	}
	foods := map[string][]float32{}
	for _, clip := range chewing.Clips {
		samples, err := audio.Read(ctx, clip.Segment, encoder.SampleRate)
		switch {
		case errors.Is(err, fs.ErrNotExist):
			log.Printf("%s: left out: %v", clip.Origin, err)
		case err != nil:
			return nil, fmt.Errorf("%s: %w", clip.Origin, err)
		case clip.Label != "" && clip.Label != noFood:
			foods[clip.Label] = append(foods[clip.Label], samples...)
		}
	}
	if len(foods) == 0 {
		return nil, fmt.Errorf("%s has no recording that is labelled with a food", path)
	}
	return foods, nil
}
