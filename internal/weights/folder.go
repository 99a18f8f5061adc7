package weights

import (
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
)

// The files that hold a model's settings.
const (
	ConfigFile     = "config.json"
	VocabularyFile = "vocab.json"
	TokenizerFile  = "tokenizer_config.json"
)

var (
	// PreprocessorFiles may hold the settings of a model's input. The first that exists is used.
	PreprocessorFiles = []string{"preprocessor_config.json", "processor_config.json"}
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
		return "", err
	}
	if config.ModelType == "" {
		return "", fmt.Errorf("%s has no model_type (give a folder that transformers saved)", filepath.Join(dir, ConfigFile))
	}
	return config.ModelType, nil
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
	err := ReadJSON(dir, PreprocessorFiles[0], value)
	if errors.Is(err, fs.ErrNotExist) {
		err = ReadJSON(dir, PreprocessorFiles[1], &struct {
			Settings any `json:"feature_extractor"`
		}{value})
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
