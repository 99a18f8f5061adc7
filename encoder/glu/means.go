package glu

import (
	"soundbite/encoder"
	"soundbite/nn"
	"soundbite/torch"
)

// offerMeans averages before the deepest convolution, which is linear, and so computes one frame for each run.
func (p *pass) offerMeans(x activations, depth int) {
	tap, stage, conv := p.info.Taps[depth].Name, stageOf(depth), p.Convolutions[depth/2]
	var runs []encoder.Piece
	var lengths, rows, leaving, entering []int
	for i, s := range p.segments {
		kept, held := p.kept(s, stage, p.batch.KeepPadding), x.parts[i]
		origin := p.keptOfClip(s.clipFrames, stage, p.batch.KeepPadding).first
		for first := kept.first; first < kept.end; {
			end := min(kept.end, origin+p.batch.Averaged[tap](s.clip, first-origin))
			runs, lengths = append(runs, encoder.Piece{Clip: s.clip, Tap: tap, First: first - origin}), append(lengths, end-first)
			rows = held.appendRows(rows, span{first, end})
			leaving = held.appendRows(leaving, span{first, first + conv.Kernel})
			entering = held.appendRows(entering, span{end, end + conv.Kernel})
			first = end
		}
	}
	// What one place of the kernel sees is what the place before it sees, less the frame that leaves and plus the frame that enters.
	changes := nn.Gather(x.values, entering).SubInPlace(nn.Gather(x.values, leaving)).Reshape(len(runs), conv.Kernel, -1)
	drift := torch.Call("aten::cumsum", changes.Narrow(1, 0, conv.Kernel-1).Pad(0, 0, 1, 0), 1).Div(torch.From(lengths, len(runs), 1, 1))
	windows := drift.AddInPlace(nn.Means(x.values, rows, lengths).Unsqueeze(1)).T().Reshape(len(runs), -1)
	means := torch.Product(windows, conv.Weight.Tensor().Reshape(-1, windows.Size(1))).AddInPlace(conv.Bias.Tensor())
	for i, run := range runs {
		torch.Scoped(func() {
			run.Frames = torch.Call("aten::expand", means.Narrow(0, i, 1), []int{lengths[i], -1})
			p.emit(run)
		})
	}
}
