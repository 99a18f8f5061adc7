package whisper

import (
	_ "embed"
	"encoding/binary"
	"fmt"

	"soundbite/encoder"
	"soundbite/encoder/transformer"
	"soundbite/internal/cache"
	"soundbite/internal/lists"
	"soundbite/internal/weights"
	"soundbite/matrix"
	"soundbite/nn"
	"soundbite/torch"
)

// These settings and the reference clip make the Stored form, so stored models depend on them.
const (
	// marginRows of the silence are still computed, because the audio shapes them.
	marginRows = 4
	clusters   = 48
	iterations = 10
)

// reference is a second of synthetic speech at a usual level, as 16-bit samples. It is in Piper's
// en_US-ljspeech-medium voice, which was trained on public-domain speech.
//
//go:embed synthetic.pcm
var reference []byte

// padding stands in for the silence that fills a window. Whisper parks up to half of its attention there,
// and its keys and values depend little on the speech. So they are computed once, after a reference clip,
// and each head's are summed up by the centres of some clusters, each weighed by its number of frames.
type padding struct {
	config
	// first is the first row of the reference that is silence.
	first int
	// summaries holds, for each block and head, the centres' keys, their values, and each silent row's cluster.
	summaries []nn.Parameter
}

// newPadding takes the network in its Padded form. Blocks are run only when a summary is needed and not kept in dir.
func newPadding(padded *transformer.Network, m weights.Module, c config, dir string) *padding {
	clip := make([]float32, min(len(reference)/2, c.Positions/2*frameSamples))
	for i := range clip {
		clip[i] = float32(int16(binary.LittleEndian.Uint16(reference[2*i:]))) / (1 << 15)
	}
	p := &padding{config: c, first: min(encoder.CeilDiv(len(clip), frameSamples)+marginRows, c.Positions-1)}
	// Every precision starts from the same summaries.
	exact := func(compute func() torch.Tensor) nn.Parameter {
		return m.Computed("padding", func() (x torch.Tensor) {
			torch.WithPrecision(torch.Full, func() { x = torch.Compute(compute) })
			return x
		})
	}
	hidden := exact(func() torch.Tensor { return padded.Front.Embed(padded.Front.Cut(clip, true)) })
	for i, block := range padded.Blocks {
		input, key := hidden, fmt.Sprint("block", i)
		p.summaries = append(p.summaries, exact(func() torch.Tensor {
			return torch.FromMatrix(cached(dir, padded.About.Checksum, key, func() matrix.Dense { return p.summarise(unpacked(block), input.Tensor()) }))
		}))
		hidden = exact(func() torch.Tensor {
			return unpacked(block).Forward(input.Tensor(), nn.Context{Lengths: []int{c.Positions}})
		})
	}
	return p
}

// unpacked returns a block that keeps nothing of what it makes of its weights, for it runs only once.
func unpacked(block transformer.Block) transformer.Block {
	for _, p := range nn.Parameters(&block) {
		*p = nn.Variable(p.Name, p.Load())
	}
	return block
}

// cached reads a matrix from dir, or computes it and tries to leave it there.
func cached(dir, group, key string, compute func() matrix.Dense) matrix.Dense {
	if dir == "" {
		return compute()
	}
	folder := cache.Cache{Dir: dir}
	if m, err := folder.Read(group, key); err == nil {
		return m
	}
	m := compute()
	if entry, err := folder.Create(group, key); err == nil && (entry.Append(m) != nil || entry.Commit() != nil) {
		entry.Discard()
	}
	return m
}

// summarise clusters the keys of the silence by k-means, which starts from evenly spaced rows.
func (p *padding) summarise(block transformer.Block, x torch.Tensor) matrix.Dense {
	count := p.Positions - p.first
	silence := block.AttentionNorm.Forward(x.Narrow(0, p.first, count))
	byHead := func(l nn.Linear) torch.Tensor {
		return l.Forward(silence).Reshape(count, p.Heads, -1).Transpose(0, 1).Contiguous()
	}
	keys, values := byHead(block.Attention.Key), byHead(block.Attention.Value)
	centres := keys.IndexSelect(1, torch.From(lists.Map(lists.UpTo(clusters), func(i int) int { return i * count / clusters })))
	var nearest, shares torch.Tensor
	for range iterations {
		closeness := keys.MatMul(centres.T()).SubInPlace(centres.Square().Sum(2).Mul(0.5).Unsqueeze(1))
		nearest = torch.Call("aten::argmax", closeness, 2)
		members := torch.Call("aten::scatter_.value", torch.Zeros(p.Heads, clusters, count), 1, nearest.Unsqueeze(1), 1)
		shares = members.MulInPlace(torch.Call("aten::reciprocal", members.Sum(2).ClampMin(1)).Unsqueeze(2))
		centres = shares.MatMul(keys)
	}
	return torch.Cat(1, centres.Reshape(p.Heads, -1), shares.MatMul(values).Reshape(p.Heads, -1), nearest.To(torch.Float32)).Matrix()
}

// context lets each window attend to the silence that would follow its rows.
func (p *padding) context(block int, lengths []int) nn.Context {
	count, centres := p.Positions-p.first, clusters*p.Width/p.Heads
	parts := torch.CallAll("aten::split_with_sizes", p.summaries[block].Tensor(), []int{centres, centres, count}, 1)
	places := torch.Call("aten::arange.start", p.first, p.Positions, torch.Int64, nil, torch.CurrentDevice())
	follows := torch.Call("aten::ge.Tensor", places, torch.From(lengths, len(lengths), 1, 1)).To(torch.Float32)
	spread := torch.CallAll("aten::broadcast_tensors", []torch.Tensor{parts[2].To(torch.Int64), follows})
	counts := torch.Call("aten::scatter_add_", torch.Zeros(len(lengths), p.Heads, clusters), 2, spread[0], spread[1])
	return nn.Context{
		Lengths: lengths, Bias: counts.Log(),
		Keys: parts[0].Reshape(p.Heads, clusters, -1).Contiguous(), Values: parts[1].Reshape(p.Heads, clusters, -1).Contiguous(),
	}
}
