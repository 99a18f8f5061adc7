package models

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"text/tabwriter"
)

// List returns a table of encoders that users may want.
func List() string {
	return tabulate(
		Release+"\twav2letter's gated ConvNet, as in Sertolli et al.; English recogniser",
		"facebook/wav2vec2-base-960h\twav2vec 2.0, 12 blocks; English recogniser",
		"facebook/wav2vec2-xls-r-300m\tXLS-R, 24 blocks, many languages",
		"facebook/hubert-large-ll60k\tHuBERT, 24 blocks",
		"microsoft/wavlm-large\tWavLM, 24 blocks",
		"openai/whisper-tiny\tWhisper's encoder, 4 blocks, many languages",
		"openai/whisper-base\tWhisper's encoder, 6 blocks",
		"openai/whisper-small\tWhisper's encoder, 12 blocks",
		"openai/whisper-medium\tWhisper's encoder, 24 blocks",
		"openai/whisper-large-v3-turbo\tWhisper's encoder, 32 blocks")
}

// Taps returns a table of an encoder's taps.
func (l Loader) Taps(ctx context.Context, location string) (string, error) {
	network, err := l.Open(ctx, location)
	if err != nil {
		return "", err
	}
	defer network.Close()
	info := network.Info()
	aliases := map[string][]string{}
	for _, alias := range slices.SortedFunc(maps.Keys(info.Aliases), byNumber) {
		aliases[info.Aliases[alias]] = append(aliases[info.Aliases[alias]], alias)
	}
	lines := []string{"tap\twidth\tstep (ms)\twindow (ms)"}
	if len(aliases) > 0 {
		lines[0] += "\talso called"
	}
	for _, tap := range info.Taps {
		line := fmt.Sprintf("%s\t%d\t%d\t%d\t%s", tap.Name, tap.Width, tap.Step.Milliseconds(), tap.Window.Milliseconds(), strings.Join(aliases[tap.Name], " "))
		lines = append(lines, strings.TrimSpace(line))
	}
	return tabulate(lines...), nil
}

func byNumber(a, b string) int { return cmp.Or(len(a)-len(b), strings.Compare(a, b)) }

func tabulate(lines ...string) string {
	var text strings.Builder
	columns := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	fmt.Fprint(columns, strings.Join(lines, "\n"))
	_ = columns.Flush() // a Builder cannot fail
	return text.String()
}
