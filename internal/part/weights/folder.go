package weights

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"soundbite/internal/plumbing/disk"
)

// The files that hold a model's settings.
const (
	ConfigFile     = "config.json"
	AdapterFile    = "adapter_config.json"
	VocabularyFile = "vocab.json"
	TokenizerFile  = "tokenizer_config.json"
)

var (
	// ErrAdapter is the fault of weights that mean nothing without their base model.
	ErrAdapter = errors.New("this is a PEFT adapter, such as LoRA, and not a whole model (in Python, save what merge_and_unload() returns, and give that folder)")

	// PreprocessorFiles may hold the settings of a model's input, in the order of transformers' preference.
	PreprocessorFiles = []string{"processor_config.json", "preprocessor_config.json"}
	// EntryFiles may hold a model's tensors or list their shards. The first that exists is used.
	EntryFiles = []string{"model.safetensors", "model.safetensors.index.json", "pytorch_model.bin", "pytorch_model.bin.index.json"}

	shardPattern = regexp.MustCompile(`^\w[\w.-]{0,200}\.(safetensors|bin)$`)
)

const (
	// maxMetadata bounds a JSON file, a safetensors header and a pickle.
	maxMetadata = 16 << 20
	maxShards   = 1000
)

// ModelType returns the model_type of a folder's config.json, such as "wavlm" or "whisper".
func ModelType(dir string) (string, error) {
	var config struct {
		ModelType string `json:"model_type"`
	}
	if err := ReadJSON(dir, ConfigFile, &config); err != nil {
		return "", diagnose(dir, err)
	}
	if config.ModelType == "" {
		return "", fmt.Errorf("%s has no model_type (give a folder that transformers saved)", filepath.Join(dir, ConfigFile))
	}
	return config.ModelType, nil
}

// FirstIn returns the first of the named files that a folder holds, or "".
func FirstIn(dir string, names []string) string {
	for _, name := range names {
		if disk.Exists(filepath.Join(dir, name)) {
			return name
		}
	}
	return ""
}

// diagnose names what a folder holds in place of a model, if that is one of the things that training leaves.
func diagnose(dir string, fault error) error {
	if FirstIn(dir, EntryFiles) != "" {
		return fault
	}
	if disk.Exists(filepath.Join(dir, AdapterFile)) {
		return fmt.Errorf("%s: %w", dir, ErrAdapter)
	}
	for _, pattern := range []string{"*/" + ConfigFile, "*/" + AdapterFile, "snapshots/*/" + ConfigFile} {
		if inner, _ := fs.Glob(os.DirFS(dir), pattern); len(inner) > 0 {
			for i, file := range inner {
				inner[i] = filepath.Join(dir, filepath.Dir(file))
			}
			return fmt.Errorf("%s holds no model itself, only folders that do (give one: %s)", dir, strings.Join(inner, ", "))
		}
	}
	return fault
}

// ReadJSON decodes one of a folder's files into value, whose fields keep what the file leaves out.
func ReadJSON(dir, name string, value any) error {
	path := filepath.Join(dir, name)
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(file, maxMetadata+1))
	if err != nil {
		return err
	}
	if len(data) > maxMetadata {
		return fmt.Errorf("%s is larger than the limit of %d MiB", path, maxMetadata>>20)
	}
	if err := json.Unmarshal(data, value); err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	return nil
}

// ReadPreprocessor is ReadJSON for the settings of a model's input, which a folder may lack.
func ReadPreprocessor(dir string, value any) error {
	var processor struct {
		Extractor *json.RawMessage `json:"feature_extractor"`
		Audio     *json.RawMessage `json:"audio_processor"`
	}
	err := ReadJSON(dir, PreprocessorFiles[0], &processor)
	if nested := cmp.Or(processor.Extractor, processor.Audio); nested != nil {
		if err = json.Unmarshal(*nested, value); err != nil {
			return fmt.Errorf("%s: %w", filepath.Join(dir, PreprocessorFiles[0]), err)
		}
	} else if err == nil || errors.Is(err, fs.ErrNotExist) {
		err = ReadJSON(dir, PreprocessorFiles[1], value)
	}
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}

// Shards returns the names of the files that hold the tensors, given one of EntryFiles.
func Shards(dir, entry string) ([]string, error) {
	if !strings.HasSuffix(entry, ".json") {
		return []string{entry}, nil
	}
	var index struct {
		Files map[string]string `json:"weight_map"`
	}
	if err := ReadJSON(dir, entry, &index); err != nil {
		return nil, err
	}
	shards := slices.Compact(slices.Sorted(maps.Values(index.Files)))
	if len(shards) == 0 || len(shards) > maxShards {
		return nil, fmt.Errorf("%s lists %d files, and not 1 to %d", filepath.Join(dir, entry), len(shards), maxShards)
	}
	for _, shard := range shards {
		if !shardPattern.MatchString(shard) {
			return nil, fmt.Errorf("%s lists %q, which is not a plain name of a weights file", filepath.Join(dir, entry), shard)
		}
	}
	return shards, nil
}
