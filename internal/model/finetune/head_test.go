package finetune

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"soundbite/extract"
	"soundbite/internal/plumbing/lists"
	"soundbite/internal/testenv"
	"soundbite/internal/testenv/tensors"
	"soundbite/matrix"
	"soundbite/torch"
)

func TestTheHeadsLossMatchesPyTorchs(t *testing.T) {
	const clips, width = 6, 4
	want, leaf, rows := reference(t, "head"), new(extract.Leaf), lists.UpTo(clips)
	frozen := lists.Map(rows, func(row int) matrix.Dense { return matrix.Vector(want["frozen"][row*width:][:width]) })
	targets := lists.Map(want["targets"], func(target float32) float64 { return float64(target) })
	for name, classes := range map[string]int{"classes": 3, "numbers": 0} {
		tensors.Run(t, func() {
			h := newHead([]*extract.Leaf{leaf}, frozen, Examples{Targets: targets, Classes: classes, Train: rows})
			h.dropout, h.weight = 0, torch.From(want["weight"], clips, width).Narrow(0, 0, max(1, classes)).T()
			pooled := torch.From(want["pooled"], clips, width).RequireGrad()
			var loss torch.Tensor
			batch := Batch{Rows: rows, Outputs: map[*extract.Leaf]Output{leaf: {Rows: pooled}}}
			torch.WithGrad(func() { loss = h.loss(batch) })
			assert.InEpsilon(t, want[name][0], loss.Item(), 1e-3, name)
			gradient := torch.Values[float32](torch.Gradients(loss, []torch.Tensor{pooled})[0])
			assert.Less(t, testenv.RelativeError(want[name+".gradient"], gradient), 1e-3, name)
		})
	}
}

func TestDropoutKeepsTheMean(t *testing.T) {
	tensors.Run(t, func() {
		mask := head{dropout: dropout}.dropoutMask(1, []int{100, 100})
		assert.InDelta(t, 1, mask.Mean(0, 1).Item(), 0.03)
		assert.InDelta(t, 1/(1-dropout), mask.Square().Mean(0, 1).Item(), 0.05)
	})
}
