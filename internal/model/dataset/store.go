package dataset

import (
	"context"
	"fmt"
	"os"
	"slices"

	"soundbite/extract"
	"soundbite/internal/ground/cache"
	"soundbite/internal/model/feature"
	"soundbite/internal/model/recipe"
	"soundbite/internal/plumbing/lists"
	"soundbite/internal/plumbing/progress"
	"soundbite/matrix"
	"soundbite/torch"
)

// Store extracts the leaves of items, and keeps them in a folder.
type Store struct {
	// Dir is the cache.
	Dir     string
	Runtime *torch.Runtime
	Log     progress.Log

	temporary string
}

// OpenStore returns the shared cache or, if the machine is to use none, a temporary one. The caller must Close it.
func OpenStore(machine recipe.Machine, runtime *torch.Runtime) (Store, error) {
	s := Store{Runtime: runtime, Log: progress.Log{To: machine.Log}}
	if machine.NoCache {
		dir, err := os.MkdirTemp("", "soundbite-")
		s.Dir, s.temporary = dir, dir
		return s, err
	}
	shared, err := cache.Default()
	s.Dir = shared.Dir
	return s, err
}

// Close removes a temporary cache.
func (s Store) Close() { _ = os.RemoveAll(s.temporary) }

// Wanted names the leaves that are needed of an item. It gives the same for all items of a kind.
type Wanted func(Item) []*extract.Leaf

// OfAll wants the same leaves of every item.
func OfAll(leaves ...*extract.Leaf) Wanted { return func(Item) []*extract.Leaf { return leaves } }

// Features are the usable items, with their leaves.
type Features struct {
	Items   Items
	Runtime *torch.Runtime
	// Load is safe for concurrent use.
	Load func(leaf *extract.Leaf, row int) (matrix.Dense, error)
	// Skipped lists the clips that could not be used.
	Skipped []Skipped
}

// Pick returns some of the rows.
func (f Features) Pick(rows []int) Features {
	load := f.Load
	f.Items = lists.Pick(f.Items, rows)
	f.Load = func(leaf *extract.Leaf, i int) (matrix.Dense, error) { return load(leaf, rows[i]) }
	return f
}

// Inputs returns some rows, as a feature set takes them.
func (f Features) Inputs(rows []int) feature.Inputs {
	f = f.Pick(rows)
	isCopy := lists.Map(f.Items, func(item Item) bool { return item.Role == Training })
	return feature.Inputs{Runtime: f.Runtime, Clips: f.Items.Clips(), Keys: f.Items.Keys(), IsCopy: isCopy, Load: f.Load}
}

// All is Inputs for every row.
func (f Features) All() feature.Inputs { return f.Inputs(lists.UpTo(len(f.Items))) }

// Extract computes the leaves that the cache lacks. Recorded clips that cannot be used are named in an error
// or, with skipBad, left out together with all that is made from them.
func (s Store) Extract(ctx context.Context, items Items, wanted Wanted, skipBad bool) (Features, error) {
	jobs := s.jobs(items)
	var skipped []Skipped
	usable := lists.UpTo(len(items))
	for _, job := range jobs {
		leaves := wanted(items[job.rows[0]])
		if len(leaves) == 0 { // imported features need no audio
			continue
		}
		if err := job.Fill(ctx, s.Dir, leaves, job.Order); err != nil {
			return Features{}, err
		}
		if job.kind != Recorded {
			if err := job.firstFault(usable); err != nil {
				return Features{}, err
			}
			continue
		}
		listed := items.OfKind(Recorded)
		var err error
		skipped, err = ReportFaults(Items(lists.Pick(items, listed)).Clips(), lists.Pick(job.Faults, listed), skipBad, s.Log)
		if err != nil {
			return Features{}, err
		}
		usable = items.Descendants(job.Usable(job.Order))
	}

	jobOf := map[string]kindJob{}
	for _, job := range jobs {
		if len(wanted(items[job.rows[0]])) > 0 { // A job holds a copy of its items.
			jobOf[job.kind] = job
		}
	}
	kept := items
	if len(usable) < len(items) {
		kept = lists.Pick(items, usable)
	}
	load := func(leaf *extract.Leaf, row int) (matrix.Dense, error) {
		return jobOf[kept[row].Kind].Load(s.Dir, leaf, kept[row].Key)
	}
	return Features{Items: kept, Runtime: s.Runtime, Load: load, Skipped: skipped}, nil
}

// ExtractShare computes one process's share of the leaves, and reports whether the cache then holds all of them.
// Bad clips are left for Extract to name.
func (s Store) ExtractShare(ctx context.Context, items Items, wanted Wanted, share recipe.Share) (complete bool, err error) {
	complete = true
	for _, job := range s.jobs(items) {
		leaves, own := wanted(items[job.rows[0]]), share.Stretch(job.Order)
		if err := job.Fill(ctx, s.Dir, leaves, own); err != nil {
			return false, err
		}
		if job.kind == Recorded {
			s.Log.Note("Shard %s has extracted %d of its %d clips. Run the same command without --shard to finish.",
				share, len(job.Usable(own)), len(own))
		}
		filled, err := job.Filled(ctx, s.Dir, leaves)
		if err != nil {
			return false, err
		}
		complete = complete && filled
	}
	return complete, nil
}

// kindJob extracts the items of one kind, so that a clip's batch does not depend on what else is asked for.
type kindJob struct {
	*extract.Job
	kind string
	rows []int
}

func (s Store) jobs(items Items) []kindJob {
	return lists.Map(items.ByKind(lists.UpTo(len(items))), func(rows []int) kindJob {
		job := extract.NewJob(s.Runtime, s.Log, items.Inputs(rows))
		job.Subject = items[rows[0]].Kind
		return kindJob{job, job.Subject, rows}
	})
}

// firstFault returns that of an altered item whose parents are usable, if any has one.
func (j kindJob) firstFault(usable []int) error {
	for i, fault := range j.Faults {
		if _, used := slices.BinarySearch(usable, j.rows[i]); used && fault != nil {
			return fmt.Errorf("%s, for %s: %w", j.Clips[i].File, j.kind, fault)
		}
	}
	return nil
}
