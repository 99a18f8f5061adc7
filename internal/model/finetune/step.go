package finetune

import (
	"slices"

	"soundbite/extract"
	"soundbite/internal/plumbing/lists"
	"soundbite/torch"
)

// step moves the parameters at a share of their peak rates, and adds the clips' loss to total.
func (r *training) step(batch Batch, clips []clip, share float64, total torch.Tensor) {
	var store torch.Store
	defer store.Free()
	var loss torch.Tensor
	var gradients []torch.Tensor
	whole := r.room.try(framesOf(clips), func() {
		torch.WithGrad(func() {
			batch.Outputs = r.top.forward(r.trainee, clips)
			loss = r.job.Loss(batch)
		})
		gradients = lists.Map(torch.Gradients(loss, r.parameters()), store.Keep)
		loss = store.Keep(loss)
	})
	torch.Scoped(func() {
		if !whole {
			loss, gradients = r.gradientsInParts(batch, clips, &store)
		}
		own := len(r.trainee.parameters)
		r.optimiser.Step(gradients[:own], share*r.top.options.peakRate())
		if len(r.job.Head) > 0 {
			r.headOptimiser.Step(gradients[own:], share*r.job.HeadRate)
		}
		total.AddInPlace(loss)
	})
}

// gradientsInParts is for a batch that does not fit at once. A loss may compare the batch's clips, so its slope
// is first found for the outputs of all. Then each part goes through the top again, and the gradients are added up.
func (r *training) gradientsInParts(batch Batch, clips []clip, store *torch.Store) (torch.Tensor, []torch.Tensor) {
	batch.Outputs = r.outputs(clips)
	leaves := r.top.changing()
	rows := lists.Map(leaves, func(leaf *extract.Leaf) torch.Tensor { return batch.Outputs[leaf].Rows.RequireGrad() })
	var loss torch.Tensor
	torch.WithGrad(func() { loss = r.job.Loss(batch) })
	found := torch.Gradients(loss, slices.Concat(rows, r.job.Head))
	slopes, ofHead := found[:len(leaves)], found[len(leaves):]

	var sums []torch.Tensor
	rowsDone := make([]int, len(leaves))
	r.room.inParts(framesOf(clips), func(first, end int) {
		var outputs map[*extract.Leaf]Output
		weighted := torch.Zeros(1)
		torch.WithGrad(func() {
			outputs = r.top.forward(r.trainee, clips[first:end])
			for i, leaf := range leaves {
				own := outputs[leaf].Rows
				weighted = weighted.Add(own.Mul(slopes[i].Narrow(0, rowsDone[i], own.Size(0))).Sum())
			}
		})
		for i, gradient := range torch.Gradients(weighted, r.trainee.parameters) {
			if first == 0 {
				sums = append(sums, store.Keep(gradient))
			} else {
				sums[i].AddInPlace(gradient)
			}
		}
		for i, leaf := range leaves {
			rowsDone[i] += outputs[leaf].Rows.Size(0)
		}
	})
	return loss, slices.Concat(sums, ofHead)
}

// outputs takes clips through the top in parts that fit, without gradients.
func (r *training) outputs(clips []clip) map[*extract.Leaf]Output {
	var store torch.Store
	defer store.Free()
	rows, frames := map[*extract.Leaf][]torch.Tensor{}, map[*extract.Leaf][]int{}
	r.room.inParts(framesOf(clips), func(first, end int) {
		for leaf, output := range r.top.forward(r.trainee, clips[first:end]) {
			rows[leaf] = append(rows[leaf], store.Keep(output.Rows))
			frames[leaf] = append(frames[leaf], output.Frames...)
		}
	})
	outputs := map[*extract.Leaf]Output{}
	for leaf := range rows {
		outputs[leaf] = Output{torch.Cat(0, rows[leaf]...), frames[leaf]}
	}
	return outputs
}

func framesOf(clips []clip) []int {
	return lists.Map(clips, func(c clip) int { return lists.Sum(c.lengths()) })
}
