package modelfile

import (
	"archive/zip"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"soundbite/classify"
	"soundbite/classify/kinds"
	"soundbite/internal/model"
	"soundbite/internal/model/finetune"
	"soundbite/internal/model/novelty"
	"soundbite/internal/model/recipe"
	"soundbite/internal/plumbing/disk"
)

// Load reads a model file, or a built-in model. Nothing in it is executed, and it takes memory in proportion to its size.
func Load(path string) (*model.Model, error) {
	if strings.HasPrefix(strings.ToLower(path), builtinPrefix) {
		return loadBuiltin(path)
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	m, err := Read(file, info.Size())
	if err != nil {
		return nil, fmt.Errorf("%s is not a model that this soundbite can use: %w (`soundbite train` makes one)", path, err)
	}
	return m, nil
}

// Read is Load for a file's content.
func Read(from io.ReaderAt, size int64) (*model.Model, error) {
	archives, err := openTargets(from, size)
	if err != nil {
		return nil, err
	}
	var m *model.Model
	for _, archive := range archives {
		head, r, err := readHead(archive)
		if err != nil {
			return nil, err
		}
		if m == nil {
			m = &model.Model{System: r.WithGrids(recipe.Grid{}), Window: r.Window, Overlay: r.Overlay}
		}
		m.Heads = append(m.Heads, head)
	}
	return m, nil
}

// openTargets returns the archive of each target.
func openTargets(from io.ReaderAt, size int64) ([]*zip.Reader, error) {
	outer, err := zip.NewReader(from, size)
	if err != nil {
		return nil, err
	}
	archives, room := []*zip.Reader{outer}, size
	for _, file := range outer.File {
		if !strings.HasPrefix(file.Name, targetsDir) {
			continue
		}
		data, err := disk.ReadStored(outer, file.Name)
		if err != nil {
			return nil, err
		}
		room -= int64(len(data))
		if room < 0 {
			return nil, errors.New("its targets overlap")
		}
		inner, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
		if err != nil {
			return nil, err
		}
		archives = append(archives, inner)
	}
	return archives, nil
}

func readHead(archive *zip.Reader) (*model.Head, recipe.Recipe, error) {
	h, err := readHeader(archive)
	if err != nil {
		return nil, recipe.Recipe{}, err
	}
	r, err := readRecipe(archive)
	if err != nil {
		return nil, r, err
	}
	stored, err := readWeights(archive)
	if err != nil {
		return nil, r, err
	}
	head, err := h.head(stored)
	if err != nil {
		return nil, r, err
	}
	head.Grid = r.Grid
	head.Tuning, err = finetune.Read(archive)
	return head, r, err
}

func readHeader(archive *zip.Reader) (h header, err error) {
	data, err := disk.ReadStored(archive, headerFile)
	if err != nil {
		return h, err
	}
	err = json.Unmarshal(data, &h)
	// A later version's header may fail to parse, so its number is the better message.
	if h.Version > modelVersion {
		return h, fmt.Errorf("it has format version %d, and this soundbite reads %d", h.Version, modelVersion)
	}
	return h, err
}

func readRecipe(archive *zip.Reader) (recipe.Recipe, error) {
	data, err := disk.ReadStored(archive, recipe.File)
	if err != nil {
		return recipe.Recipe{}, err
	}
	r, err := recipe.Read(bytes.NewReader(data))
	if err == nil && (len(r.Features) != 1 || len(r.Pool) != 1 || len(r.Classifier) != 1) {
		err = errors.New("it does not describe one system")
	}
	return r, err
}

// head checks what the header says, and gives it its weights.
func (h header) head(stored *weights) (*model.Head, error) {
	head := &model.Head{
		Target: h.Target, Classes: append([]string(nil), h.Classes...), Setting: h.Setting, Checksums: h.Checksums, Columns: h.Columns,
		Calibration: h.Calibration, ScoreSpread: h.ScoreSpread, NeedsSignal: h.NeedsSignal, Rule: h.Rule, Threshold: h.Threshold,
	}
	var err error
	head.State, err = stored.fetch(h.State)
	if err != nil {
		return nil, err
	}
	matrices, err := stored.fetch(h.Novelty.Weights)
	if err != nil {
		return nil, err
	}
	head.Novelty, err = novelty.Restore(matrices, h.Novelty.Limit)
	if err != nil {
		return nil, err
	}
	switch {
	case h.Calibration.Temperature < 0:
		return nil, errors.New("its calibration is damaged")
	case h.Rule.Positive != "" && (len(h.Classes) != 2 || !slices.Contains(h.Classes, h.Rule.Positive)):
		return nil, errors.New("its positive class is not one of two")
	case len(h.Members) == 0:
		return nil, errors.New("it holds no classifier")
	}
	for _, described := range h.Members {
		member, err := described.model(stored, len(h.Classes))
		if err != nil {
			return nil, err
		}
		head.Members = append(head.Members, member)
	}
	return head, nil
}

func (s storedMember) model(stored *weights, classes int) (*classify.Model, error) {
	if s.Kind == finetune.Name { // as version 2 called the ridge above a tuned encoder
		s.Kind = "ridge"
	}
	weights, err := stored.fetch(s.Weights)
	if err != nil {
		return nil, err
	}
	member := &classify.Model{Kind: s.Kind, Classes: classes, Weights: weights}
	return member, kinds.All.Validate(member)
}
