package finetune

import (
	"bytes"
	"encoding/gob"
	"time"

	"soundbite/internal/ground/cache"
	"soundbite/internal/plumbing/checksum"
	"soundbite/internal/plumbing/lists"
	"soundbite/internal/plumbing/version"
	"soundbite/torch"
)

// Checkpoint is the cache's entry for a training: its state between epochs, and at last its result.
type Checkpoint struct {
	cache cache.Cache
	// group is the training's own, so that it can be pruned by itself.
	group string
	due   time.Time
}

// Checkpoint returns the one in the cache at dir for a job, which identity must tell from all others of this top.
func (t *Top) Checkpoint(dir string, identity ...any) Checkpoint {
	o, leaves := t.options, []string{t.Input.Key}
	for _, leaf := range t.Leaves {
		leaves = append(leaves, leaf.Key)
	}
	group := checksum.Of(version.Digest(), leaves, o.Rank, o.Epochs, o.Batch, o.Rate, identity)
	return Checkpoint{cache: cache.Cache{Dir: dir}, group: group}
}

type state struct {
	Result
	Finished bool
	// Changing holds the parameters, and then the optimiser's state.
	Changing [][]float32
}

// read takes a damaged entry for none.
func (c Checkpoint) read() (s state) {
	data, err := c.cache.ReadBytes(c.group, Name)
	if err != nil || gob.NewDecoder(bytes.NewReader(data)).Decode(&s) != nil {
		return state{}
	}
	c.cache.Touch(c.group)
	return s
}

// write passes over epochs that are so quick that writing would take more than a tenth of the time.
func (c *Checkpoint) write(s state, changing []torch.Tensor) error {
	started := time.Now()
	s.Changing = nil
	if !s.Finished {
		if started.Before(c.due) {
			return nil
		}
		s.Changing = lists.Map(changing, torch.Values[float32])
	}
	defer func() { c.due = time.Now().Add(9 * time.Since(started)) }()
	var data bytes.Buffer
	if err := gob.NewEncoder(&data).Encode(s); err != nil {
		return err
	}
	return c.cache.WriteBytes(c.group, Name, data.Bytes())
}
