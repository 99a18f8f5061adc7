package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"soundbite/encoder/transformer/transformertest"
	"soundbite/internal/model/prediction"
	"soundbite/internal/testenv"
)

// The model is trained on this machine's fastest arithmetic. A GPU's is bfloat16 or float32.
func TestAModelGivesTheSameClassesOnOtherMachines(t *testing.T) {
	t.Setenv("SOUNDBITE_CACHE", t.TempDir())
	corpus, model := testenv.Repo("examples", "eating"), filepath.Join(t.TempDir(), "model")
	run := func(variables []string, args ...string) {
		command := exec.CommandContext(t.Context(), "soundbite", args...)
		command.Env = append(os.Environ(), variables...)
		output, err := command.CombinedOutput()
		require.NoError(t, err, string(output))
	}
	predict := func(precision string, variables ...string) []prediction.Row {
		out := filepath.Join(t.TempDir(), "predictions.csv")
		run(variables, "predict", model, corpus, "--where", "speaker=voice4", "--precision", precision, "--no-cache", "--out", out)
		predictions, err := prediction.Read(out)
		require.NoError(t, err)
		return predictions.Rows
	}
	run(nil, "train", corpus, "--encoder", transformertest.Download(t, "openai/whisper-tiny")+"@halved", "--out", model,
		"--where", "speaker=voice1", "--where", "speaker=voice2", "--where", "speaker=voice3")

	const nearTie = 0.2
	want := predict("auto")
	for machine, got := range map[string][]prediction.Row{
		"without VNNI": predict("auto", "ONEDNN_MAX_CPU_ISA=AVX2", "ATEN_CPU_CAPABILITY=avx2"),
		"without AVX":  predict("auto", "ONEDNN_MAX_CPU_ISA=SSE41", "ATEN_CPU_CAPABILITY=default"),
		"bfloat16":     predict("bfloat16"),
		"float32":      predict("float32"),
	} {
		require.Len(t, got, len(want))
		for i, row := range want {
			assert.InDeltaSlice(t, row.Scores, got[i].Scores, nearTie, machine)
			if ranked := slices.Sorted(slices.Values(row.Scores)); ranked[len(ranked)-1]-ranked[len(ranked)-2] > nearTie {
				assert.Equal(t, row.Predicted, got[i].Predicted, machine)
			}
		}
	}
}
