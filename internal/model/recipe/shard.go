package recipe

import (
	"fmt"
)

const maxShards = 1_000_000

// Share is one process's part of a list. The zero value is all of it.
type Share struct{ index, count int }

// parseShard reads I/N. Shards 0 and N are the same, so that job arrays may count from 0 or from 1.
func parseShard(text string) (s Share, err error) {
	if text == "" {
		return s, nil
	}
	if _, err := fmt.Sscanf(text+"\n", "%d/%d\n", &s.index, &s.count); err != nil || s.count < 1 || s.count > maxShards || s.index < 0 || s.index > s.count {
		return s, fmt.Errorf("--shard %s: write I/N, with I from 1 to N or from 0 to N-1, and N up to %d", text, maxShards)
	}
	return s, nil
}

// Owns reports whether an item of a list is in the share.
func (s Share) Owns(i int) bool { return s.count == 0 || i%s.count == s.index%s.count }

// Stretch returns a shard's share of a list in one piece, as clips are extracted with their neighbours.
func (s Share) Stretch(list []int) []int {
	i := s.index % s.count
	return list[i*len(list)/s.count : (i+1)*len(list)/s.count]
}
