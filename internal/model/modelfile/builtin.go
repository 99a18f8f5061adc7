package modelfile

import (
	"bytes"
	_ "embed"
	"fmt"
	"strings"

	"soundbite/internal/model"
)

const builtinPrefix = "builtin:"

// Eating names the built-in detector of eating.
const Eating = builtinPrefix + "eating"

// eating is what train makes of recipes/builtin/eating.toml.
//
//go:embed eating.model
var eating []byte

func loadBuiltin(name string) (*model.Model, error) {
	if !strings.EqualFold(name, Eating) {
		return nil, fmt.Errorf("there is no model %s (the one built in is %s)", name, Eating)
	}
	return Read(bytes.NewReader(eating), int64(len(eating)))
}
