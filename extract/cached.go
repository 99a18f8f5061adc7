package extract

import (
	"context"
	"sync"
	"sync/atomic"

	"soundbite/internal/ground/cache"
	"soundbite/matrix"
)

// Entries are kept between their check and their use while they are no larger, and their sum no more, than this.
const maxCheckedEntry, maxCheckedBytes = 1 << 20, 64 << 20

// Fill computes what the cache in a folder lacks of the leaves, for some of the clips. It runs whole batches, so
// clips that are neighbours in Order cost least.
func (j *Job) Fill(ctx context.Context, dir string, leaves []*Leaf, clips []int) error {
	into := j.cached(dir)
	for _, leaf := range leaves {
		into.Touch(leaf.Key)
	}
	return j.compute(ctx, into, leaves, clips)
}

// Filled reports whether the cache holds every leaf of every clip that has no known fault.
func (j *Job) Filled(ctx context.Context, dir string, leaves []*Leaf) (bool, error) {
	lacking, err := j.missing(ctx, j.cached(dir), leaves, j.Order)
	return len(lacking) == 0, err
}

// Load returns the rows that the cache holds of a leaf for a clip's key.
func (j *Job) Load(dir string, leaf *Leaf, key string) (matrix.Dense, error) {
	if rows, found := j.checked.entries.LoadAndDelete([2]string{leaf.Key, key}); found {
		return rows.(matrix.Dense), nil
	}
	return cache.Cache{Dir: dir}.Read(leaf.Key, key)
}

// checked holds entries that were read to see that they are whole, so that Load need not read them again.
type checked struct {
	entries sync.Map
	bytes   atomic.Int64
}

// cached is a destination.
type cached struct {
	cache.Cache
	job *Job
}

func (j *Job) cached(dir string) cached { return cached{cache.Cache{Dir: dir}, j} }

func (c cached) has(leaf *Leaf, clip int) bool {
	key, checked := c.job.Clips[clip].Key, &c.job.checked
	rows, whole := c.Check(leaf.Key, key, maxCheckedEntry)
	if rows.Rows > 0 && checked.bytes.Add(4*int64(len(rows.Data))) <= maxCheckedBytes {
		checked.entries.Store([2]string{leaf.Key, key}, rows)
	}
	return whole
}

func (c cached) create(leaf *Leaf, clip int) (entry, error) {
	return c.Create(leaf.Key, c.job.Clips[clip].Key)
}
