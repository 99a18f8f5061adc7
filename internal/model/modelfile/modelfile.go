package modelfile

import (
	"archive/zip"
	"bytes"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"regexp"

	"soundbite/internal/model"
	"soundbite/internal/model/prediction"
	"soundbite/internal/model/recipe"
	"soundbite/internal/plumbing/outdir"
	"soundbite/internal/plumbing/version"
)

const (
	modelVersion = 3
	headerFile   = "soundbite-model.json"
	weightsFile  = "weights.f32"
	targetsDir   = "targets/"
)

type header struct {
	Version     int               `json:"version"`
	Soundbite   string            `json:"soundbite"`
	Classes     []string          `json:"classes"`
	Setting     string            `json:"setting"`
	Checksums   map[string]string `json:"checksums"`
	Columns     string            `json:"columns"`
	State       map[string]extent `json:"state"`
	Members     []storedMember    `json:"members"`
	Calibration model.Calibration `json:"calibration,omitzero"`
	Novelty     storedNovelty     `json:"familiar,omitzero"`
	ScoreSpread float64           `json:"score_spread,omitzero"`
	NeedsSignal bool              `json:"needs_signal,omitzero"`
	Rule        prediction.Rule   `json:"decision,omitzero"`
	Threshold   float64           `json:"threshold,omitzero"`
	Target      string            `json:"target,omitzero"`
}

type storedNovelty struct {
	Weights map[string]extent `json:"weights"`
	Limit   float64           `json:"reach"`
}

type storedMember struct {
	Kind    string            `json:"kind"`
	Weights map[string]extent `json:"weights"`
}

// Destination is a destination for Write. It replaces an earlier model, and any other file only with overwrite.
func Destination(path string, overwrite bool) outdir.File {
	return outdir.File{Path: path, Overwrite: overwrite, Ours: regexp.MustCompile(`(?s)^PK.{20,28}` + headerFile)}
}

// Save writes a model to its Destination.
func Save(to outdir.File, m *model.Model) error {
	return to.Write(func(w io.Writer) error { return Write(w, m) })
}

// Write stores the model.
func Write(w io.Writer, m *model.Model) error {
	file := archive{zip.NewWriter(w)}
	err := file.addHead(m, m.Heads[0])
	for i, head := range m.Heads[1:] {
		var content bytes.Buffer
		inner := archive{zip.NewWriter(&content)}
		err = errors.Join(err, inner.addHead(m, head), inner.Close())
		err = errors.Join(err, file.add(fmt.Sprintf("%s%d.model", targetsDir, i+2), content.Bytes()))
	}
	return errors.Join(err, file.Close())
}

type archive struct{ *zip.Writer }

func (a archive) add(name string, content any) error {
	file, err := a.CreateHeader(&zip.FileHeader{Name: name, Method: zip.Store})
	if err != nil {
		return err
	}
	return binary.Write(file, binary.LittleEndian, content)
}

func (a archive) addHead(m *model.Model, head *model.Head) error {
	var stored weights
	h := header{
		Version: modelVersion, Soundbite: version.Name(), Target: head.Target, Classes: head.Classes, Setting: head.Setting,
		Checksums: head.Checksums, Columns: head.Columns, State: stored.add(head.State),
		Calibration: head.Calibration, ScoreSpread: head.ScoreSpread, NeedsSignal: head.NeedsSignal, Rule: head.Rule, Threshold: head.Threshold,
	}
	if matrices, limit := head.Novelty.Stored(); limit > 0 {
		h.Novelty = storedNovelty{stored.add(matrices), limit}
	}
	for _, member := range head.Members {
		h.Members = append(h.Members, storedMember{member.Kind, stored.add(member.Weights)})
	}
	described, err := json.MarshalIndent(h, "", " ")
	if err != nil {
		return err
	}
	r := recipe.Recipe{System: m.System.WithGrids(head.Grid), Window: m.Window, Overlay: m.Overlay, Regress: head.Classes == nil}
	return errors.Join(
		a.add(headerFile, described),
		a.add(recipe.File, []byte(r.Text())),
		a.add(weightsFile, stored.values),
		head.Tuning.Write(a.add))
}
