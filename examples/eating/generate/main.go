// Command generate writes the synthetic samples: a corpus of six voices under seven eating conditions, and a
// long recording with two meals. It needs ffmpeg on the PATH.
//
//	go run ./examples/eating/generate examples
package main

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"log"
	"math"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

const (
	sampleRate = 16000
	seed       = 2015
	takes      = 3 // clips of each voice in each condition
)

// longClips gives the seconds of the clips that span two 5-second chunks.
var longClips = map[string]float64{"voice2_Apple_3": 5.6, "voice5_No_Food_3": 6.4}

func main() {
	log.SetFlags(0)
	if len(os.Args) != 2 {
		log.Fatal("usage: generate FOLDER")
	}
	if err := errors.Join(writeCorpus(filepath.Join(os.Args[1], "eating")), writeDay(os.Args[1])); err != nil {
		log.Fatal(err)
	}
}

func writeCorpus(folder string) error {
	if err := os.MkdirAll(filepath.Join(folder, "audio"), 0o750); err != nil {
		return err
	}
	manifest := bytes.NewBufferString("file,speaker,label,speech_type\n")
	random := rand.New(rand.NewPCG(seed, 0))
	for _, v := range voices {
		for _, c := range conditions {
			for take := 1; take <= takes; take++ {
				name := fmt.Sprintf("%s_%s_%d", v.name, c.label, take)
				seconds, long := longClips[name]
				if !long {
					seconds = between(random, 1, 2.2)
				}
				speechType := "read"
				if take == takes {
					speechType = "spontaneous"
				}
				samples := record(random, v, c.varied(random), seconds, take == takes)
				file := "audio/" + name + ".flac"
				if err := writeFLAC(filepath.Join(folder, file), samples); err != nil {
					return err
				}
				fmt.Fprintln(manifest, strings.Join([]string{file, v.name, c.label, speechType}, ","))
			}
		}
	}
	return os.WriteFile(filepath.Join(folder, "manifest.csv"), manifest.Bytes(), 0o600)
}

// writeFLAC keeps 11 bits of each 16-bit sample, which halves the files.
func writeFLAC(path string, samples []float64) error {
	for i, sample := range samples {
		samples[i] = math.Round(sample*1024) / 1024
	}
	return encode(path, samples, "-metadata_header_padding", "0")
}

func encode(path string, samples []float64, options ...string) error {
	var pcm []byte
	for _, sample := range samples {
		pcm = binary.LittleEndian.AppendUint16(pcm, uint16(int16(math.Round(sample*(1<<15)))))
	}
	input := []string{"-v", "error", "-y", "-f", "s16le", "-ar", strconv.Itoa(sampleRate), "-i", "-", "-bitexact"}
	ffmpeg := exec.Command("ffmpeg", slices.Concat(input, options, []string{"file:" + path})...)
	ffmpeg.Stdin, ffmpeg.Stderr = bytes.NewReader(pcm), os.Stderr
	if err := ffmpeg.Run(); err != nil {
		return fmt.Errorf("encoding %s: %w", path, err)
	}
	return nil
}

func between(random *rand.Rand, low, high float64) float64 {
	return low + (high-low)*random.Float64()
}
