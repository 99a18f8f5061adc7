package recipe

import (
	"errors"
	"fmt"
)

const maxShards = 1_000_000

// Share is one process's part of a list. The zero value is all of it.
type Share struct{ index, count int }

// Share returns the part of the work that Shard names.
func (m Machine) Share() Share {
	share, _ := parseShard(m.Shard) // check refuses what does not parse
	return share
}

func (m Machine) check() error {
	if m.Shard != "" && m.NoCache {
		return errors.New("shards share their work through the cache, so --shard takes no --no-cache")
	}
	_, err := parseShard(m.Shard)
	return err
}

// parseShard reads I/N. Shards 0 and N are the same, so that job arrays may count from 0 or from 1.
func parseShard(text string) (s Share, err error) {
	if text == "" {
		return s, nil
	}
	_, err = fmt.Sscanf(text+"\n", "%d/%d\n", &s.index, &s.count)
	if err != nil || s.count < 1 || s.count > maxShards || s.index < 0 || s.index > s.count {
		return s, fmt.Errorf("--shard %s: write I/N, with I from 1 to N or from 0 to N-1, and N up to %d", text, maxShards)
	}
	return s, nil
}

func (s Share) String() string { return fmt.Sprintf("%d/%d", s.index, s.count) }

// Owns reports whether an item of a list is in the share.
func (s Share) Owns(i int) bool { return s.count == 0 || i%s.count == s.index%s.count }

// Stretch returns a shard's share of a list in one piece, as clips are extracted with their neighbours.
func (s Share) Stretch(list []int) []int {
	i := s.index % s.count
	return list[i*len(list)/s.count : (i+1)*len(list)/s.count]
}
