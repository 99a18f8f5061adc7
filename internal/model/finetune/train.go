package finetune

import (
	"cmp"
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"slices"

	"soundbite/extract"
	"soundbite/internal/plumbing/lists"
	"soundbite/matrix"
	"soundbite/torch"
	"soundbite/torch/optim"
)

const (
	// The rate rises for the share warmUp of the steps, and then falls to zero.
	warmUp = 0.1
	// patience is how many epochs may follow the best one, and more while the loss is falling again.
	patience = 3
)

var errDiverged = errors.New("the training has diverged (lower its learning rate)")

// Job is one training.
type Job struct {
	// Load returns a clip's Input.
	Load func(row int) (matrix.Dense, error)
	// Train are the rows to learn from, and Stop those of other speakers, whose loss chooses the epoch. Without
	// any, the last is kept.
	Train, Stop []int
	// Loss adds up the losses of a batch's clips.
	Loss func(batch Batch) torch.Tensor
	// Head holds the Loss's own parameters, if any, which are trained too, at a peak rate of HeadRate.
	Head     []torch.Tensor
	HeadRate float64
	// Crop trains on random stretches of the clips.
	Crop       bool
	Seed       uint64
	Checkpoint Checkpoint
	// Report is told what share of the work is done.
	Report func(done float64)
}

// Batch is some clips that have been through the top.
type Batch struct {
	Rows    []int
	Outputs map[*extract.Leaf]Output
	// Seed is for what the Loss draws at random.
	Seed uint64
}

// training is a job under way.
type training struct {
	job     Job
	top     *Top
	trainee *trainee
	room    *room

	optimiser, headOptimiser optim.Resumable
}

// Train runs a job on the calling worker, from where its checkpoint stands.
func (t *Top) Train(ctx context.Context, job Job) (Result, error) {
	s := job.Checkpoint.read()
	if s.Finished {
		job.Report(1)
		return s.Result, nil
	}
	r := t.newTraining(job)
	changing := slices.Concat(r.parameters(), r.optimiser.State(), r.headOptimiser.State())
	for i, values := range s.Changing {
		torch.Scoped(func() { changing[i].CopyFrom(torch.From(values, changing[i].Shape()...)) })
	}
	if len(job.Stop) > 0 && s.StopLosses == nil {
		s.StopLosses = []float64{r.stopLoss(ctx)}
	}
	for epoch := len(s.Losses) + 1; !s.Finished; epoch++ {
		loss := r.epoch(ctx, epoch)
		if math.IsNaN(loss) || math.IsInf(loss, 0) {
			return Result{}, errDiverged
		}
		s.Losses = append(s.Losses, loss)
		s.Finished = epoch == t.options.Epochs
		keep := s.Finished
		if len(job.Stop) > 0 {
			stopLoss := r.stopLoss(ctx)
			s.StopLosses = append(s.StopLosses, stopLoss)
			keep = stopLoss < s.StopLosses[s.Epoch]
			s.Finished = s.Finished || !keep && epoch >= s.Epoch+patience && stopLoss >= s.StopLosses[epoch-1]
		}
		if keep {
			s.Epoch, s.Weights = epoch, r.trainee.values()
		}
		if err := job.Checkpoint.write(s, changing); err != nil {
			return Result{}, err
		}
	}
	job.Report(1)
	return s.Result, nil
}

func (t *Top) newTraining(job Job) *training {
	trainee := t.newTrainee(rand.New(rand.NewPCG(job.Seed, 0)))
	return &training{
		job: job, top: t, trainee: trainee, room: newRoom(),
		optimiser: optim.Adam(trainee.parameters), headOptimiser: optim.Adam(job.Head),
	}
}

func (r *training) parameters() []torch.Tensor {
	return slices.Concat(r.trainee.parameters, r.job.Head)
}

// epoch returns the mean loss. It has a generator of its own, so that a resumed training draws what an unbroken
// one does.
func (r *training) epoch(ctx context.Context, epoch int) (mean float64) {
	random, options := rand.New(rand.NewPCG(r.job.Seed, uint64(epoch))), r.top.options
	shuffled := lists.Pick(r.job.Train, random.Perm(len(r.job.Train)))
	batches := slices.Collect(slices.Chunk(shuffled, options.Batch))
	torch.Scoped(func() {
		total := torch.Zeros(1)
		for i, rows := range batches {
			clips := r.load(ctx, rows)
			if r.job.Crop {
				clips = lists.Map(clips, func(c clip) clip { return c.crop(random) })
			}
			done := (float64(epoch-1) + (float64(i)+0.5)/float64(len(batches))) / float64(options.Epochs)
			r.step(Batch{Rows: rows, Seed: random.Uint64()}, clips, min(done/warmUp, (1-done)/(1-warmUp)), total)
			r.job.Report(done)
		}
		mean = total.Item() / float64(len(shuffled))
	})
	return mean
}

func (r *training) stopLoss(ctx context.Context) (mean float64) {
	total := 0.0
	for rows := range slices.Chunk(r.job.Stop, r.top.options.Batch) {
		torch.Scoped(func() { total += r.job.Loss(Batch{Rows: rows, Outputs: r.outputs(r.load(ctx, rows))}).Item() })
	}
	return total / float64(len(r.job.Stop))
}

func (r *training) load(ctx context.Context, rows []int) []clip {
	return lists.Map(rows, func(row int) clip {
		input, err := r.job.Load(row)
		if err := cmp.Or(ctx.Err(), err); err != nil {
			torch.Abort(err)
		}
		return r.top.clipOf(r.trainee, input)
	})
}
