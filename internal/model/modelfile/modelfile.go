// Package modelfile stores a trained model: an uncompressed zip archive of a header, a recipe and weights.
package modelfile

import (
	"archive/zip"
	"bytes"
	"cmp"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"regexp"
	"slices"
	"strings"

	"soundbite/classify"
	"soundbite/classify/kinds"
	"soundbite/internal/judge/evaluate"
	pipeline "soundbite/internal/model"
	"soundbite/internal/model/finetune"
	"soundbite/internal/model/novelty"
	"soundbite/internal/model/prediction"
	"soundbite/internal/model/recipe"
	"soundbite/internal/plumbing/disk"
	"soundbite/internal/plumbing/outdir"
	"soundbite/internal/plumbing/version"
)

const (
	modelVersion = 2
	headerFile   = "soundbite-model.json"
	weightsFile  = "weights.f32"
	// targetsDir holds a model file for each target after the first.
	targetsDir = "targets/"
)

type header struct {
	Version     int                  `json:"version"`
	Soundbite   string               `json:"soundbite"`
	Classes     []string             `json:"classes"`
	Setting     string               `json:"setting"`
	Checksums   map[string]string    `json:"checksums"`
	Columns     string               `json:"columns"`
	State       map[string]extent    `json:"state"`
	Members     []storedMember       `json:"members"`
	Calibration evaluate.Calibration `json:"calibration,omitzero"`
	Familiar    storedFamiliar       `json:"familiar,omitzero"`
	NeedsSignal bool                 `json:"needs_signal,omitzero"`
	Rule        prediction.Rule      `json:"decision,omitzero"`
	Threshold   float64              `json:"threshold,omitzero"`
	Target      string               `json:"target,omitzero"`
}

type storedFamiliar struct {
	Weights map[string]extent `json:"weights"`
	Reach   float64           `json:"reach"`
}

type storedMember struct {
	Kind    string            `json:"kind"`
	Weights map[string]extent `json:"weights"`
}

// Destination is a destination for Write. It replaces an earlier model, and any other file only with overwrite.
func Destination(path string, overwrite bool) outdir.File {
	return outdir.File{Path: path, Overwrite: overwrite, Ours: regexp.MustCompile(`(?s)^PK.{20,28}` + headerFile)}
}

// Write stores the model.
func Write(w io.Writer, m *pipeline.Model) error {
	var stored weights
	h := header{
		Version: modelVersion, Soundbite: version.Name(), Classes: m.Classes, Setting: m.Setting, Checksums: m.Checksums,
		Columns: m.Columns, State: stored.add(m.State), Calibration: m.Calibration, NeedsSignal: m.NeedsSignal, Rule: m.Rule, Threshold: m.Threshold,
		Target: m.Target,
	}
	if matrices, limit := m.Familiar.Stored(); limit > 0 {
		h.Familiar = storedFamiliar{stored.add(matrices), limit}
	}
	for _, member := range m.Members {
		h.Members = append(h.Members, storedMember{member.Kind, stored.add(member.Weights)})
	}
	described, err := json.MarshalIndent(h, "", " ")
	if err != nil {
		return err
	}
	archive := zip.NewWriter(w)
	add := func(name string, content any) error {
		file, err := archive.CreateHeader(&zip.FileHeader{Name: name, Method: zip.Store})
		if err != nil {
			return err
		}
		return binary.Write(file, binary.LittleEndian, content)
	}
	err = errors.Join(add(headerFile, described), add(recipe.File, []byte(m.Recipe.Text())), add(weightsFile, stored.values), m.Tuning.Write(add))
	for i, other := range m.Others {
		var file bytes.Buffer
		err = errors.Join(err, Write(&file, other), add(fmt.Sprintf("%s%d.model", targetsDir, i+2), file.Bytes()))
	}
	return errors.Join(err, archive.Close())
}

// Load reads a model file. Nothing in it is executed, and it takes memory in proportion to its size.
func Load(path string) (*pipeline.Model, error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, err
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	m, err := Read(file, info.Size())
	if err != nil {
		return nil, fmt.Errorf("%s is not a model that this soundbite can use: %w (`soundbite train` makes one)", path, err)
	}
	return m, nil
}

func readHeader(archive *zip.Reader) (h header, err error) {
	data, err := disk.ReadStored(archive, headerFile)
	if err != nil {
		return h, err
	}
	// A later version's header may fail to parse, so its number is the better message.
	if err = json.Unmarshal(data, &h); h.Version > modelVersion {
		err = fmt.Errorf("it has format version %d, and this soundbite reads %d", h.Version, modelVersion)
	}
	return h, err
}

func readModelRecipe(archive *zip.Reader) (recipe.Recipe, error) {
	data, err := disk.ReadStored(archive, recipe.File)
	if err != nil {
		return recipe.Recipe{}, err
	}
	r, err := recipe.Read(bytes.NewReader(data))
	if err == nil && (len(r.Features) != 1 || len(r.Pool) != 1 || len(r.Classifier) != 1) {
		err = errors.New("it does not describe one system")
	}
	return r.OfModel(), err
}

// Read is Load for a file's content.
func Read(from io.ReaderAt, size int64) (*pipeline.Model, error) {
	archive, err := zip.NewReader(from, size)
	if err != nil {
		return nil, err
	}
	m, err := readTarget(archive)
	if err != nil {
		return nil, err
	}
	for _, file := range archive.File {
		if !strings.HasPrefix(file.Name, targetsDir) {
			continue
		}
		data, err := disk.ReadStored(archive, file.Name)
		if size -= int64(len(data)); err != nil || size < 0 {
			return nil, cmp.Or(err, errors.New("its targets overlap"))
		}
		inner, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
		if err != nil {
			return nil, err
		}
		other, err := readTarget(inner)
		if err != nil {
			return nil, err
		}
		m.Others = append(m.Others, other)
	}
	return m, nil
}

func readTarget(archive *zip.Reader) (*pipeline.Model, error) {
	h, err := readHeader(archive)
	if err != nil {
		return nil, err
	}
	m := &pipeline.Model{Classes: append([]string(nil), h.Classes...), Setting: h.Setting, Checksums: h.Checksums, Columns: h.Columns, Calibration: h.Calibration, Target: h.Target}
	if m.Recipe, err = readModelRecipe(archive); err != nil {
		return nil, err
	}
	if m.Tuning, err = finetune.Read(archive); err != nil {
		return nil, err
	}
	stored, err := readWeights(archive)
	if err != nil {
		return nil, err
	}
	if m.State, err = stored.fetch(h.State); err != nil {
		return nil, err
	}
	familiar, err := stored.fetch(h.Familiar.Weights)
	if err != nil {
		return nil, err
	}
	if m.Familiar, err = novelty.Restore(familiar, h.Familiar.Reach); err != nil {
		return nil, err
	}
	m.NeedsSignal = h.NeedsSignal
	if m.Calibration.Temperature < 0 {
		return nil, errors.New("its calibration is damaged")
	}
	if m.Rule, m.Threshold = h.Rule, h.Threshold; m.Rule.Positive != "" && (len(m.Classes) != 2 || !slices.Contains(m.Classes, m.Rule.Positive)) {
		return nil, errors.New("its positive class is not one of two")
	}
	for _, described := range h.Members {
		member := &classify.Model{Kind: described.Kind, Classes: len(h.Classes)}
		if member.Weights, err = stored.fetch(described.Weights); err != nil {
			return nil, err
		}
		if err := kinds.All.Validate(member); err != nil {
			return nil, err
		}
		m.Members = append(m.Members, member)
	}
	if len(m.Members) == 0 {
		return nil, errors.New("it holds no classifier")
	}
	return m, nil
}

// Save writes a model to its Destination.
func Save(to outdir.File, m *pipeline.Model) error {
	return to.Write(func(w io.Writer) error { return Write(w, m) })
}
