package main

import (
	"regexp"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var exampleWords = regexp.MustCompile(`'[^']*'|\S+`)

func TestEveryHelpHasAnExampleThatParses(t *testing.T) {
	var visit func(command *cobra.Command)
	visit = func(command *cobra.Command) {
		assert.Contains(t, command.Example, command.CommandPath())
		for line := range strings.Lines(strings.ReplaceAll(command.Example, "\\\n", "")) {
			if words := exampleWords.FindAllString(line, -1); words[0] == "soundbite" {
				meant, rest, err := rootCommand().Find(words[1:])
				require.NoError(t, err, line)
				assert.NoError(t, meant.ParseFlags(rest), line)
				assert.NoError(t, meant.ValidateRequiredFlags(), line)
			}
		}
		for _, child := range command.Commands() {
			visit(child)
		}
	}
	visit(rootCommand())
}
