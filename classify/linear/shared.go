package linear

import (
	"context"
	"math"
	"math/big"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"soundbite/classify"
	"soundbite/internal/plumbing/lists"
	"soundbite/matrix"
	"soundbite/torch"
)

const (
	// A design with fewer than leastSide examples or features is small: a fit on it takes little time.
	leastSide = 512
	// batchColumns is about how many right-hand sides a product needs to reach the processor's rate.
	batchColumns = 128
	// batchMemory bounds what the fits of one batch hold on the CPU.
	batchMemory = 1 << 30
	// setupShare is about how much of the work goes into the preconditioners.
	setupShare = 0.25
)

// shared solves ridge for many training sets that overlap, as those of nested folds do. Each
// product multiplies one design of all their examples by the vectors of a whole batch of them.
// A fit's own rows, class weights and scaling are diagonal matrices around that design, so its system
// is exactly the one that it would have alone. The other rows only speed up the search for the solution.
type shared struct {
	*linear
	data classify.Dataset
	// clips lists the rows of all fits, and first holds each one's first example.
	clips, first []int
	size         int
	// outputs is the number of right-hand sides of a fit. Those of classes sum to zero, so one is spare.
	outputs int

	x       *design
	scaling featureScale
	vectors [][]float32
	// dual says that the unknowns are one amount of each example, and not the weights.
	dual bool
	fits []*sharedFit
}

func newShared(l *linear, data classify.Dataset, fits []classify.Fit) *shared {
	s := &shared{linear: l, data: data, first: make([]int, len(data.Clips)), outputs: max(1, data.Classes-1)}
	// Clips that the same fits use are put side by side, so that what a fit holds out lies in few strips.
	users := make([]big.Int, len(data.Clips))
	for i, fit := range fits {
		for _, row := range fit.Rows {
			users[row].SetBit(&users[row], i, 1)
		}
	}
	s.clips = slices.DeleteFunc(lists.UpTo(len(users)), func(row int) bool { return users[row].Sign() == 0 })
	slices.SortStableFunc(s.clips, func(a, b int) int { return users[a].Cmp(&users[b]) })
	for _, row := range s.clips {
		s.first[row] = s.size
		s.size += data.Clips[row].Rows
	}
	return s
}

func (s *shared) shorterSide() int {
	if len(s.clips) == 0 {
		return 0
	}
	return min(s.size, s.data.Clips[s.clips[0]].Cols)
}

// pays estimates whether sharing takes fewer operations than fitting one by one, and is precise enough.
func (s *shared) pays(fits []classify.Fit) bool {
	const (
		leastAlpha = 1e-3 // smaller ones need float64
		steps      = 25
	)
	if s.kind != "ridge" || s.scale == scaleRange || slices.Min(s.grid) < leastAlpha || s.shorterSide() < leastSide {
		return false
	}
	all, width, outputs := float64(s.size), float64(s.data.Clips[s.clips[0]].Cols), float64(s.outputs)
	alone := 0.0
	for _, fit := range fits {
		rows := all * float64(len(fit.Rows)) / float64(len(s.clips))
		side := min(rows, width)
		alone += rows*width*(side+400) + float64(len(s.grid))*(side*side*side/2+4*outputs*rows*width)
	}
	columns := max(outputs*float64(len(fits)), batchColumns/4)
	together := all * (4*width + 10*steps*outputs) * (steps*columns + min(all, width))
	return together < alone
}

// train fills in the models of the fits that it can solve.
func (s *shared) train(ctx context.Context, each cores, fits []classify.Fit, models [][]*classify.Model) error {
	var (
		t      *task
		err    error
		widest int
	)
	if s.vectors, _, err = s.examples(s.data, s.clips); err != nil {
		return err
	}
	// The design is scaled, and the preconditioners are weighted, as for an average fit.
	weights, uses := make([]float64, s.size), make([]float64, s.size)
	for i, fit := range fits {
		if _, t, err = s.examples(s.data, fit.Rows); err != nil {
			return err
		}
		s.fits, widest = append(s.fits, &sharedFit{Fit: fit, models: &models[i], unused: s.size - len(t.weights)}), max(widest, s.size-len(t.weights))
		for j, example := range s.examplesOf(fit.Rows) {
			weights[example] += t.weights[j]
			uses[example]++
		}
	}
	floats.Div(weights, uses)
	floats.Scale(1/stat.Mean(weights, nil), weights)
	if s.x, s.scaling = newDesign(each, s.vectors, weights, s.scale, false); !(s.x.trace() < math.MaxFloat32) {
		return nil
	}
	s.dual = suitsGram(s.size, s.x.width, math.MaxInt)
	if torch.CurrentDevice().IsCUDA() {
		// The primal takes more steps, but nothing in them is done fit by fit.
		s.dual = s.size < s.x.width
	}
	memory := 12 * maxBlocks * s.outputs * s.x.width
	if s.dual {
		memory = 4*maxBlocks*s.outputs*(2*s.size+s.x.width) + 4*widest*widest
	}
	preconditioners := s.preconditioners(weights)
	batches := s.batches(memory)
	for batch := range slices.Chunk(s.fits, (len(s.fits)+batches-1)/batches) {
		torch.Scoped(func() { s.solve(ctx, batch, preconditioners) })
	}
	return nil
}

// batches returns how many batches the fits make, if each holds so many bytes.
func (s *shared) batches(bytes int) int {
	if device := torch.CurrentDevice(); device.IsCUDA() {
		return 1 + len(s.fits)*bytes/max(1, device.FreeMemory()/2)
	}
	return max(1, len(s.fits)*s.outputs/batchColumns, (len(s.fits)*bytes+batchMemory-1)/batchMemory)
}

func (s *shared) examplesOf(rows []int) (examples []int) {
	for _, row := range rows {
		for chunk := range s.data.Clips[row].Rows {
			examples = append(examples, s.first[row]+chunk)
		}
	}
	return examples
}

// sharedFit is one fit, whose weighted, centred and scaled examples are B = P·Q·X·G. The weights w solve
// (BᵀB + penalty·I)·w = Bᵀy or, in the dual, are Bᵀa for (B·Bᵀ + penalty·I)·a = y.
type sharedFit struct {
	classify.Fit
	// found holds a model for each setting so far, and models gets those that are wanted.
	found  []*classify.Model
	models *[]*classify.Model
	task   *task
	// unused counts the examples that it holds out.
	unused int
	// roots is the diagonal of Q: the roots of the weights, and 0 at the examples that are held out.
	// P takes away the part along normal, which is roots at a length of 1.
	roots, normal torch.Tensor
	heldOut       []int
	// gains is the diagonal of G, which turns the design's scaling into the fit's own.
	gains  torch.Tensor
	centre []float32
	power  float64
	// y is the targets less their means, times Q, and divided by their length.
	y      torch.Tensor
	means  []float64
	length float64
}

// fitGroup is some fits that share a search. A GPU takes all of a batch as one group, so that one operator serves
// them all. A processor takes each fit by itself, which keeps it in the cache and lets it stop when it is solved.
type fitGroup struct {
	fits []*sharedFit
	*search
}

// solve finds the models of a batch of fits, from the largest penalty to the smallest.
func (s *shared) solve(ctx context.Context, fits []*sharedFit, preconditioners []preconditioner) {
	fits = s.pose(fits)
	if len(fits) == 0 {
		return
	}
	groups := s.startSearches(fits)
	for _, p := range preconditioners {
		torch.Scoped(func() {
			roughly := p.prepare(fits)
			for _, alpha := range p.alphas {
				s.converge(ctx, groups, alpha, roughly)
				s.x.each(len(groups), func(i int) { s.addModels(groups[i]) })
				for _, f := range fits {
					f.Report(setupShare + (1-setupShare)*float64(len(f.found))/float64(len(s.grid)))
				}
			}
		})
	}
	for _, f := range fits {
		*f.models = lists.Pick(f.found, f.Settings)
	}
}

func (s *shared) startSearches(fits []*sharedFit) (groups []fitGroup) {
	wanted := stackFits(fits, func(f *sharedFit) torch.Tensor { return f.y })
	if !s.dual {
		wanted = s.backward(fits, wanted)
	}
	size := 1
	if torch.CurrentDevice().IsCUDA() {
		size = len(fits)
	}
	for first := 0; first < len(fits); first += size {
		groups = append(groups, fitGroup{fits[first : first+size], newSearch(wanted.Narrow(0, first, size), s.x.width)})
	}
	return groups
}

// converge extends the searches until each has solved its systems.
func (s *shared) converge(ctx context.Context, groups []fitGroup, alpha float64, roughly roughSolver) {
	// A smaller penalty makes more of a residual. This share of it leaves the scores within 1e-4.
	tolerance := min(5e-5, 2e-4*math.Sqrt(alpha))
	if !s.dual {
		tolerance /= 5
	}
	penaltyOf := func(f *sharedFit) float64 { return alpha * f.power }
	open := slices.Clone(groups)
	for range maxSearchSteps {
		if err := ctx.Err(); err != nil {
			torch.Abort(err)
		}
		s.x.each(len(open), func(i int) { open[i].solveWithin(tolerance, lists.Map(open[i].fits, penaltyOf)...) })
		open = slices.DeleteFunc(open, func(g fitGroup) bool { return g.solved })
		if len(open) == 0 {
			return
		}
		torch.Scoped(func() { s.extend(open, alpha, roughly) })
	}
	torch.Abort(errTooCoarse)
}

// extend adds some directions to each search, with the weights that they stand for, and their images.
func (s *shared) extend(groups []fitGroup, alpha float64, roughly roughSolver) {
	fits := slices.Concat(lists.Map(groups, func(g fitGroup) []*sharedFit { return g.fits })...)
	residuals := torch.Cat(0, lists.Map(groups, func(g fitGroup) torch.Tensor { return g.residual })...)
	size := len(groups[0].fits)
	part := func(all torch.Tensor, group int) torch.Tensor { return all.Narrow(0, group*size, size) }

	directions := roughly(fits, residuals, alpha)
	if s.dual {
		directions = without(directions, stackFits(fits, normalOf))
	}
	s.x.each(len(groups), func(i int) { part(directions, i).CopyFrom(groups[i].propose(part(directions, i))) })
	weights := directions
	if s.dual {
		weights = s.backward(fits, directions)
	}
	images := s.forward(fits, weights)
	if !s.dual {
		images = s.backward(fits, images)
	}
	s.x.each(len(groups), func(i int) { groups[i].accept(part(weights, i), part(images, i)) })
}

// forward multiplies each fit's B by its part of a [fits, outputs, width] tensor.
func (s *shared) forward(fits []*sharedFit, weights torch.Tensor) torch.Tensor {
	return torch.Compute(func() torch.Tensor {
		scores := s.x.score(weights.Mul(stackFits(fits, gainsOf)).Reshape(-1, s.x.width), torch.Float32)
		return without(scores.Reshape(len(fits), s.outputs, -1).MulInPlace(stackFits(fits, rootsOf)), stackFits(fits, normalOf))
	})
}

// backward multiplies each fit's Bᵀ by its part of a [fits, outputs, examples] tensor.
func (s *shared) backward(fits []*sharedFit, amounts torch.Tensor) torch.Tensor {
	return torch.Compute(func() torch.Tensor {
		amounts := without(amounts, stackFits(fits, normalOf)).MulInPlace(stackFits(fits, rootsOf))
		weights := s.x.combine(amounts.Reshape(-1, s.size), torch.Float32)
		return weights.Reshape(len(fits), s.outputs, -1).MulInPlace(stackFits(fits, gainsOf))
	})
}

func rootsOf(f *sharedFit) torch.Tensor  { return f.roots }
func normalOf(f *sharedFit) torch.Tensor { return f.normal }
func gainsOf(f *sharedFit) torch.Tensor  { return f.gains }

func stackFits(fits []*sharedFit, part func(*sharedFit) torch.Tensor) torch.Tensor {
	return torch.Stack(0, lists.Map(fits, part)...)
}

// addModels gives each fit of a group the model that its search has found.
func (s *shared) addModels(g fitGroup) {
	lengths := torch.From(lists.Map(g.fits, func(f *sharedFit) float64 { return f.length }), len(g.fits), 1, 1)
	weights := g.solvedWeights().Mul(stackFits(g.fits, gainsOf)).Narrow(2, 0, s.x.width-1).To(torch.Float64)
	weights = weights.Mul(lengths).Mul(torch.From(s.scaling.factor))
	if s.data.Classes > 0 {
		weights = torch.Cat(1, weights, weights.Sum(1).Mul(-1).Unsqueeze(1))
	}
	rows, outputs := weights.To(torch.Float32).Reshape(-1, s.x.width-1).Matrix(), weights.Size(1)
	for i, f := range g.fits {
		own := rows.Slice(i*outputs, (i+1)*outputs)
		if s.data.Classes > 0 {
			own = matrix.Stack(lists.Map(f.task.classes, func(class int) matrix.Dense { return own.Slice(class, class+1) })...)
		}
		f.found = append(f.found, s.model(f.task, s.data.Classes, f.centre, own, f.means))
	}
}

// pose sets up the fits' systems, and leaves out those that the design is too coarse for.
func (s *shared) pose(fits []*sharedFit) (posed []*sharedFit) {
	shares := make([]torch.Tensor, len(fits))
	for i, f := range fits {
		_, f.task, _ = s.examples(s.data, f.Rows) // train has checked them
		weights, targets := make([]float64, s.size), make([]float64, s.size)
		for j, example := range s.examplesOf(f.Rows) {
			weights[example] += f.task.weights[j]
			targets[example] = f.task.targets[j]
		}
		f.heldOut = slices.DeleteFunc(lists.UpTo(s.size), func(example int) bool { return weights[example] > 0 })
		shares[i] = torch.From(weights).Div(floats.Sum(weights)).To(torch.Float32)
		f.roots = torch.From(weights, 1, s.size).Sqrt().To(torch.Float32)
		f.normal = f.roots.Div(math.Sqrt(floats.Sum(weights)))
		f.y = torch.Compute(func() torch.Tensor {
			_, f.means = f.task.centredTargets()
			wanted, _ := (&task{targets: targets, weights: weights, classes: lists.UpTo(s.data.Classes)}).centredTargets()
			wanted = wanted.Narrow(0, 0, s.outputs).Mul(f.roots)
			f.length = max(wanted.Square().Sum().Sqrt().Item(), math.SmallestNonzeroFloat64)
			return wanted.Div(f.length).To(torch.Float32)
		})
	}
	means, squares := s.x.moments(torch.Stack(0, shares...))
	for i, f := range fits {
		if s.rescale(f, means.Row(i), squares.Row(i)) {
			posed = append(posed, f)
		}
	}
	return posed
}

// rescale finds a fit's own scaling from its moments in the design. It fails if held-out values are so
// far out that they have cost a feature its precision.
func (s *shared) rescale(f *sharedFit, means, squares []float32) bool {
	const farOut = 100 // times the variance, as a squared mean
	gains, examples := make([]float32, s.x.width), s.examplesOf(f.Rows)
	f.centre = slices.Clone(s.scaling.centre)
	for j := range f.centre {
		mean := float64(means[j])
		variance := float64(squares[j]) - mean*mean
		if mean*mean >= farOut*variance {
			f.centre[j] = s.vectors[examples[0]][j]
			if squares[j] > 0 && slices.ContainsFunc(examples, func(i int) bool { return s.vectors[i][j] != f.centre[j] }) {
				return false
			}
			continue
		}
		f.centre[j] += float32(mean / float64(s.scaling.factor[j]))
		if gains[j] = 1; s.scale == scaleStandard {
			gains[j] = float32(1 / math.Sqrt(variance))
		}
		f.power += variance * float64(gains[j]*gains[j])
	}
	f.gains = torch.From(gains, 1, len(gains))
	return f.power > 0
}
