package glu

import (
	"soundbite/encoder"
	"soundbite/internal/lists"
	"soundbite/torch"
)

// averagedTap returns the deepest stage's tap if only its means are wanted, and otherwise "".
func (p *pass) averagedTap() string {
	taps := p.tapsAt(place{stage: p.deepest})
	if p.deepest == 0 || len(taps) != 1 || p.batch.Averaged[taps[0]] == nil || len(p.tapsAt(place{p.deepest, true})) > 0 {
		return ""
	}
	return taps[0]
}

// offerMeans averages before the deepest convolution, which is linear, and so computes one frame for each run.
func (p *pass) offerMeans(x activations, tap string) {
	conv := p.convolution(p.deepest, false)
	kernel, _ := conv.block()
	var runs []encoder.Piece
	var lengths []int
	var windows []torch.Tensor
	for i, s := range p.segments {
		kept := p.kept(s, p.deepest, p.batch.KeepPadding)
		origin := p.keptOfClip(s.clipFrames, p.deepest, p.batch.KeepPadding).first
		for first := kept.first; first < kept.end; {
			end := min(kept.end, origin+p.batch.Averaged[tap](s.clip, first-origin))
			runs, lengths = append(runs, encoder.Piece{Clip: s.clip, Tap: tap, First: first - origin}), append(lengths, end-first)
			windows = append(windows, torch.Compute(func() torch.Tensor { return meanWindow(x.frames(i, span{first, end + kernel - 1}), kernel) }))
			first = end
		}
	}
	means := conv.apply(torch.Cat(0, windows...), torch.From(lists.UpTo(len(runs)*kernel), len(runs), kernel))
	for i, run := range runs {
		torch.Scoped(func() {
			run.Frames = torch.Call("aten::expand", means.Narrow(0, i, 1), []int{lengths[i], -1})
			p.emit(run)
		})
	}
}

// meanWindow returns the mean of all [kernel, width] windows of some frames. Each row's sum is the one
// before, less the frame that leaves and plus the frame that enters.
func meanWindow(frames torch.Tensor, kernel int) torch.Tensor {
	count := frames.Size(0) - kernel + 1
	first := frames.Narrow(0, 0, count).Sum(0).Unsqueeze(0)
	changes := frames.Narrow(0, count, kernel-1).Sub(frames.Narrow(0, 0, kernel-1))
	return torch.Call("aten::cumsum", torch.Cat(0, first, changes), 0).Div(count)
}
