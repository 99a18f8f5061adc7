package wav2vec2

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"

	"soundbite/encoder"
	"soundbite/encoder/transformer"
	"soundbite/internal/part/weights"
)

// readAlphabet returns the tokens of a CTC head, or nil if the folder has no vocabulary.
func readAlphabet(dir string, c config) (*encoder.Alphabet, error) {
	var vocabulary map[string]int
	if err := weights.ReadJSON(dir, weights.VocabularyFile, &vocabulary); errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	if c.Tokens > transformer.MaxWidth || c.Blank < 0 || c.Blank >= c.Tokens {
		return nil, fmt.Errorf("%s: pad_token_id %d is not among %d tokens, or they are past the limit of %d",
			filepath.Join(dir, weights.ConfigFile), c.Blank, c.Tokens, transformer.MaxWidth)
	}
	// Fine-tuning often adds scores for markers such as <s>, which vocab.json does not list.
	tokens := slices.Repeat([]string{"<unk>"}, c.Tokens)
	for _, token := range slices.Sorted(maps.Keys(vocabulary)) {
		if id := vocabulary[token]; id >= 0 && id < len(tokens) {
			tokens[id] = token
		}
	}
	boundary, err := readBoundary(dir)
	return &encoder.Alphabet{Tokens: tokens, Boundary: slices.Index(tokens, boundary), Blank: c.Blank}, err
}

// readBoundary returns the token between words.
func readBoundary(dir string) (string, error) {
	var tokenizer struct {
		Token any `json:"word_delimiter_token"`
	}
	if err := weights.ReadJSON(dir, weights.TokenizerFile, &tokenizer); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return "", err
	}
	// A token is saved as its text, or as an object that holds it.
	if object, ok := tokenizer.Token.(map[string]any); ok {
		tokenizer.Token = object["content"]
	}
	if text, ok := tokenizer.Token.(string); ok {
		return text, nil
	}
	return "|", nil
}
