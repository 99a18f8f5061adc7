package experiment

import (
	"archive/zip"
	"bytes"
	"cmp"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"regexp"
	"slices"

	"soundbite/classify"
	"soundbite/internal/outdir"
	"soundbite/matrix"
)

// A model file is an uncompressed zip archive of headerFile, recipeFile and weightsFile.
const (
	modelVersion = 1
	headerFile   = "soundbite-model.json"
	weightsFile  = "weights.f32"
)

type header struct {
	Version   int               `json:"version"`
	Soundbite string            `json:"soundbite"`
	Classes   []string          `json:"classes"`
	Setting   string            `json:"setting"`
	Checksums map[string]string `json:"checksums"`
	Columns   string            `json:"columns"`
	State     map[string]extent `json:"state"`
	Members   []storedMember    `json:"members"`
}

type storedMember struct {
	Kind    string            `json:"kind"`
	Weights map[string]extent `json:"weights"`
}

// extent locates a row-major matrix among the little-endian float32 values of weightsFile.
type extent struct {
	First uint32 `json:"first"`
	Rows  uint32 `json:"rows"`
	Cols  uint32 `json:"cols"`
}

// ModelFile is the destination of Save. It replaces an earlier model, and any other file only with overwrite.
func ModelFile(path string, overwrite bool) outdir.File {
	return outdir.File{Path: path, Overwrite: overwrite, Ours: regexp.MustCompile(`(?s)^PK.{20,28}` + headerFile)}
}

// Write stores the model.
func (m *Model) Write(w io.Writer) error {
	var values []float32
	store := func(matrices map[string]matrix.Dense) map[string]extent {
		extents := map[string]extent{}
		for _, name := range slices.Sorted(maps.Keys(matrices)) {
			extents[name] = extent{uint32(len(values)), uint32(matrices[name].Rows), uint32(matrices[name].Cols)}
			values = append(values, matrices[name].Data...)
		}
		return extents
	}
	h := header{modelVersion, Version(), m.Classes, m.Setting, m.checksums, m.columns, store(m.state), nil}
	for _, member := range m.members {
		h.Members = append(h.Members, storedMember{member.Kind, store(member.Weights)})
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
	return errors.Join(add(headerFile, described), add(recipeFile, []byte(m.recipe.text())), add(weightsFile, values), archive.Close())
}

// LoadModel reads a model file. Nothing in it is executed, and it takes memory in proportion to its size.
func LoadModel(path string) (*Model, error) {
	archive, err := zip.OpenReader(path)
	if errors.Is(err, os.ErrNotExist) {
		return nil, err
	}
	var m *Model
	if err == nil {
		defer archive.Close()
		m, err = readModel(&archive.Reader)
	}
	if err != nil {
		return nil, fmt.Errorf("%s is not a model that this soundbite can use: %w (`soundbite train` makes one)", path, err)
	}
	return m, nil
}

func readStored(archive *zip.Reader, name string) ([]byte, error) {
	i := slices.IndexFunc(archive.File, func(file *zip.File) bool { return file.Name == name && file.Method == zip.Store })
	if i < 0 {
		return nil, fmt.Errorf("it holds no uncompressed %s", name)
	}
	file, err := archive.File[i].Open()
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return io.ReadAll(file)
}

func readModel(archive *zip.Reader) (*Model, error) {
	described, headerErr := readStored(archive, headerFile)
	recipe, recipeErr := readStored(archive, recipeFile)
	weights, weightsErr := readStored(archive, weightsFile)
	var h header
	if err := cmp.Or(headerErr, json.Unmarshal(described, &h)); h.Version > modelVersion {
		return nil, fmt.Errorf("it has format version %d, and this soundbite reads %d", h.Version, modelVersion)
	} else if err := cmp.Or(err, recipeErr, weightsErr); err != nil {
		return nil, err
	}
	values := make([]float32, len(weights)/4)
	_, err := binary.Decode(weights, binary.LittleEndian, values)
	m := &Model{Classes: h.Classes, Setting: h.Setting, checksums: h.Checksums, columns: h.Columns}
	unclaimed := uint64(len(values))
	fetch := func(extents map[string]extent) map[string]matrix.Dense {
		matrices := map[string]matrix.Dense{}
		for name, e := range extents {
			size := uint64(e.Rows) * uint64(e.Cols)
			if size > unclaimed || uint64(e.First)+size > uint64(len(values)) {
				err = fmt.Errorf("%s lies outside %s", name, weightsFile)
				continue
			}
			unclaimed -= size
			matrices[name] = matrix.Dense{Rows: int(e.Rows), Cols: int(e.Cols), Data: values[e.First:][:size]}
		}
		return matrices
	}
	m.state = fetch(h.State)
	for _, stored := range h.Members {
		member := &classify.Model{Kind: stored.Kind, Classes: len(h.Classes), Weights: fetch(stored.Weights)}
		m.members, err = append(m.members, member), cmp.Or(err, member.Validate())
	}
	if err != nil {
		return nil, err
	}
	if m.recipe, err = readRecipe(bytes.NewReader(recipe)); err != nil {
		return nil, err
	}
	if r := m.recipe; len(r.Features) != 1 || len(r.Pool) != 1 || len(r.Classifier) != 1 || len(r.Grids) > 0 || len(m.members) == 0 {
		return nil, errors.New("it does not describe one system")
	}
	if len(m.Classes) == 0 {
		m.Classes = nil
	}
	return m, nil
}
