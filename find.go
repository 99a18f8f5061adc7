package soundbite

import (
	"context"

	"soundbite/internal/use/find"
)

type (
	// Query says what [Find] looks for. Its fields are the flags of find: Like, Label, Where, Top, Encoder, Features,
	// TunedFrom, Precision, SkipBad and those of a [Machine].
	Query = find.Query
	// Match is a stretch of a File, from Start to End in seconds, with its Score.
	Match = find.Match
)

// Find returns the stretches of audio files, folders and corpora that are most like some examples, the best first.
func Find(ctx context.Context, q Query, recordings ...string) ([]Match, error) {
	found, err := find.Files(ctx, recordings, q)
	return found.Matches, err
}
