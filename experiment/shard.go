package experiment

import (
	"context"
	"fmt"

	"soundbite/internal/feature"
)

const maxShards = 1_000_000

// shard is one process's share of a list. The zero value is not a shard.
type shard struct{ index, count int }

// parseShard reads I/N. Shards 0 and N are the same, so that job arrays may count from 0 or from 1.
func parseShard(text string) (s shard, err error) {
	if text == "" {
		return s, nil
	}
	if _, err := fmt.Sscanf(text+"\n", "%d/%d\n", &s.index, &s.count); err != nil || s.count < 1 || s.count > maxShards || s.index < 0 || s.index > s.count {
		return s, fmt.Errorf("--shard %s: write I/N, with I from 1 to N or from 0 to N-1, and N up to %d", text, maxShards)
	}
	return s, nil
}

func (s shard) owns(i int) bool { return s.count == 0 || i%s.count == s.index%s.count }

// stretch returns the shard's share of a list in one piece, as clips are extracted with their neighbours.
func (s shard) stretch(list []int) []int {
	i := s.index % s.count
	return list[i*len(list)/s.count : (i+1)*len(list)/s.count]
}

// extractShard fills the cache for the shard's clips. Bad clips are left for the closing run to name.
func (s *study) extractShard(ctx context.Context, leaves []*feature.Leaf) error {
	if err := s.identify(ctx); err != nil {
		return err
	}
	own := s.shard.stretch(s.job.Order)
	if err := s.job.Fill(ctx, s.cache, leaves, own); err != nil {
		return err
	}
	s.log.Note("Shard %s has extracted %d of its %d clips. Run the same command without --shard to finish.", s.Shard, len(s.job.Sound(own)), len(own))
	return nil
}
