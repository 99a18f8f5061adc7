package finetune

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"

	"soundbite/extract"
	"soundbite/internal/plumbing/lists"
	"soundbite/matrix"
	"soundbite/torch"
	"soundbite/torch/optim"
)

const (
	// The peak rates of whole weights, and of LoRA's factors.
	wholeRate, factorRate = 3e-5, 3e-4
	// The rate rises for the share warmUp of the steps, and then falls to zero.
	warmUp = 0.1
	// patience is how many epochs may follow the best one, and more while the loss is falling again.
	patience = 3
)

// Job is one training.
type Job struct {
	// Load returns a clip's Input.
	Load func(row int) (matrix.Dense, error)
	// Train are the rows to learn from, and Stop those of other speakers, whose loss chooses the epoch. Without
	// any, the last is kept.
	Train, Stop []int
	// Loss returns a vector of sums over some rows, of which training lowers the first.
	Loss func(rows []int, outputs map[*extract.Leaf]Output) torch.Tensor
	// Judge makes the loss of the Stop rows from their sums.
	Judge func(sums []float64) float64
	// Crop trains on random stretches of the clips.
	Crop       bool
	Seed       uint64
	Checkpoint Checkpoint
	// Report is told what share of the work is done.
	Report func(done float64)
}

// Result is a training's best epoch. Epoch 0 is the encoder as it came, which has no Weights.
type Result struct {
	Weights Weights
	Epoch   int
	// Losses holds the mean on the training rows in each epoch, and StopLosses that on the others from epoch 0 on.
	Losses, StopLosses []float64
}

// Frozen reports whether the encoder is kept as it came.
func (r Result) Frozen() bool { return r.Epoch == 0 }

func (r Result) String() string {
	text := fmt.Sprintf("epoch %d of %d", r.Epoch, len(r.Losses))
	if r.StopLosses[0] > 0 {
		text += fmt.Sprintf(" (from epoch 0 on, the inner speakers' loss was %s)", strings.Trim(fmt.Sprintf("%.3g", r.StopLosses), "[]"))
	}
	return text
}

// training is a job under way.
type training struct {
	Job
	top       *Top
	trainee   *trainee
	optimiser optim.Resumable
}

// Train runs a job on the calling worker, from where its checkpoint stands.
func (t *Top) Train(ctx context.Context, job Job) (Result, error) {
	s := job.Checkpoint.read()
	if s.Finished {
		job.Report(1)
		return s.Result, nil
	}
	r := training{Job: job, top: t, trainee: t.newTrainee(rand.New(rand.NewPCG(job.Seed, 0)))}
	r.optimiser = optim.Adam(r.trainee.parameters)
	changing := slices.Concat(r.trainee.parameters, r.optimiser.State())
	for i, values := range s.Changing {
		torch.Scoped(func() { changing[i].CopyFrom(torch.From(values, changing[i].Shape()...)) })
	}
	if s.StopLosses == nil {
		s.StopLosses = []float64{r.stopLoss(ctx)}
	}
	for epoch := len(s.Losses) + 1; !s.Finished; epoch++ {
		loss := r.epoch(ctx, epoch)
		if math.IsNaN(loss) || math.IsInf(loss, 0) {
			return Result{}, errors.New("the training has diverged (lower its learning rate)")
		}
		s.Losses, s.StopLosses = append(s.Losses, loss), append(s.StopLosses, r.stopLoss(ctx))
		if len(job.Stop) == 0 || s.StopLosses[epoch] < s.StopLosses[s.Epoch] {
			s.Epoch, s.Weights = epoch, r.trainee.values()
		}
		s.Finished = epoch == t.options.Epochs || epoch >= s.Epoch+patience && s.StopLosses[epoch] >= s.StopLosses[epoch-1]
		if err := r.Checkpoint.write(s, changing); err != nil {
			return Result{}, err
		}
	}
	job.Report(1)
	return s.Result, nil
}

// epoch has a generator of its own, so that a resumed training draws what an unbroken one does.
func (r *training) epoch(ctx context.Context, epoch int) (mean float64) {
	random, o := rand.New(rand.NewPCG(r.Seed, uint64(epoch))), r.top.options
	peak := cmp.Or(o.Rate, wholeRate)
	if o.Rank > 0 {
		peak = cmp.Or(o.Rate, factorRate)
	}
	total, batches := torch.Zeros(1), slices.Collect(slices.Chunk(lists.Pick(r.Train, random.Perm(len(r.Train))), o.Batch))
	for i, rows := range batches {
		clips := r.clips(ctx, rows)
		if r.Crop {
			clips = lists.Map(clips, func(c clip) clip { return c.crop(random) })
		}
		done := (float64(epoch-1) + (float64(i)+0.5)/float64(len(batches))) / float64(o.Epochs)
		torch.Scoped(func() {
			var loss torch.Tensor
			torch.WithGrad(func() { loss = r.Loss(rows, r.top.forward(r.trainee, clips)).Select(0, 0) })
			r.optimiser.Step(torch.Gradients(loss, r.trainee.parameters), peak*min(done/warmUp, (1-done)/(1-warmUp)))
			total.AddInPlace(loss)
		})
		r.Report(done)
	}
	return total.Item() / float64(len(r.Train))
}

func (r *training) stopLoss(ctx context.Context) (mean float64) {
	if len(r.Stop) == 0 {
		return 0
	}
	torch.Scoped(func() {
		var sums []torch.Tensor
		for rows := range slices.Chunk(r.Stop, r.top.options.Batch) {
			sums = append(sums, torch.Compute(func() torch.Tensor { return r.Loss(rows, r.top.forward(r.trainee, r.clips(ctx, rows))) }))
		}
		mean = r.Judge(torch.Values[float64](torch.Stack(0, sums...).To(torch.Float64).Sum(0))) / float64(len(r.Stop))
	})
	return mean
}

func (r *training) clips(ctx context.Context, rows []int) []clip {
	return lists.Map(rows, func(row int) clip {
		input, err := r.Load(row)
		if err := cmp.Or(ctx.Err(), err); err != nil {
			torch.Abort(err)
		}
		return r.top.clipOf(r.trainee, input)
	})
}
