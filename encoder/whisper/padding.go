package whisper

import (
	_ "embed"
	"encoding/binary"
	"fmt"
	"math"
	"slices"

	"soundbite/encoder/transformer"
	"soundbite/internal/ground/cache"
	"soundbite/internal/part/weights"
	"soundbite/internal/plumbing/lists"
	"soundbite/matrix"
	"soundbite/nn"
	"soundbite/torch"
)

// These settings and the speech make the Stored form, so stored models depend on them.
const (
	// marginRows of the silence are still computed, because the audio shapes them.
	marginRows = 4
	clusters   = 48
	iterations = 10
)

// referenceShares are the parts of a window that the references fill with speech: 1, 10 and 20 s of 30.
var referenceShares = []float64{1. / 30, 1. / 3, 2. / 3}

// speech is a synthetic sentence, as 16-bit samples. It is in Piper's en_US-ljspeech-medium voice, which was
// trained on public-domain speech.
//
//go:embed synthetic.pcm
var speech []byte

// padding stands in for the silence that fills a window. Whisper parks up to half of its attention there. The
// silence's keys and values depend on how long the speech is, and little on what it is. So they are computed once,
// after references of a few lengths, and each head's are summed up by the centres of some clusters.
type padding struct {
	config
	references []reference
}

// reference is the silence after some rows of speech.
type reference struct {
	// first is the first row of silence.
	first int
	// summaries holds, for each block and head, the centres' keys, their values, and each row's cluster.
	summaries []nn.Parameter
}

// newPadding takes the network in its Padded form. Blocks are run only when a summary is needed and not kept in dir.
func newPadding(padded *transformer.Network, m weights.Module, c config, dir string) *padding {
	// Every precision starts from the same summaries, which all workers wait for.
	exact := func(compute func() torch.Tensor) nn.Parameter {
		return m.Computed("padding", func() (x torch.Tensor) {
			torch.WithAllCores(func() { torch.WithPrecision(torch.Full, func() { x = torch.Compute(compute) }) })
			return x
		})
	}
	p := &padding{config: c}
	for _, share := range referenceShares {
		rows := max(1, int(math.Round(share*float64(c.Positions))))
		r := reference{first: min(rows+marginRows, c.Positions-1)}
		hidden := exact(func() torch.Tensor { return padded.Front.Embed(padded.Front.Cut(spoken(rows*frameSamples), true)) })
		for i, block := range padded.Blocks {
			input, key := hidden, fmt.Sprint("block", i, "-after", rows)
			r.summaries = append(r.summaries, exact(func() torch.Tensor {
				summarise := func() matrix.Dense { return p.summarise(unpacked(block), input.Tensor(), r.first) }
				return torch.FromMatrix(cached(dir, padded.About.Checksum, key, summarise))
			}))
			hidden = exact(func() torch.Tensor {
				return unpacked(block).Forward(input.Tensor(), nn.Context{Lengths: []int{c.Positions}})
			})
		}
		p.references = append(p.references, r)
	}
	return p
}

// spoken repeats the speech for so many samples.
func spoken(samples int) []float32 {
	clip := make([]float32, samples)
	for i := range clip {
		clip[i] = float32(int16(binary.LittleEndian.Uint16(speech[2*i%len(speech):]))) / (1 << 15)
	}
	return clip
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
func (p *padding) summarise(block transformer.Block, x torch.Tensor, first int) matrix.Dense {
	count := p.Positions - first
	silence := block.AttentionNorm.Forward(x.Narrow(0, first, count))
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
	return torch.Cat(1, centres.Reshape(p.Heads, -1), shares.MatMul(values).Reshape(p.Heads, -1), nearest.To(torch.Float32).Pad(first, 0)).Matrix()
}

// context lets each window attend to the silence that would follow its rows, in the reference nearest in length.
// A centre weighs as much as its rows do.
func (p *padding) context(block int, lengths []int) nn.Context {
	if slices.Min(lengths) >= p.Positions { // no silence follows a full window
		return nn.Context{Lengths: lengths}
	}
	var summaries []torch.Tensor
	var firsts []int
	for _, length := range lengths {
		distance := func(r reference) int { return max(r.first-length, length-r.first) }
		r := slices.MinFunc(p.references, func(a, b reference) int { return distance(a) - distance(b) })
		summaries, firsts = append(summaries, r.summaries[block].Tensor()), append(firsts, max(r.first, length))
	}
	windows, centres := len(lengths), clusters*p.Width/p.Heads
	parts := torch.CallAll("aten::split_with_sizes", torch.Stack(0, summaries...), []int{centres, centres, p.Positions}, 2)
	places := torch.Call("aten::arange", p.Positions, torch.Int64, nil, torch.CurrentDevice())
	follows := torch.Call("aten::ge.Tensor", places, torch.From(firsts, windows, 1, 1)).To(torch.Float32)
	counts := torch.Call("aten::scatter_add_", torch.Zeros(windows, p.Heads, clusters), 2, parts[2].To(torch.Int64), torch.Call("aten::expand", follows, parts[2].Shape()))
	byCluster := func(x torch.Tensor) torch.Tensor { return x.Reshape(windows, p.Heads, clusters, -1).Contiguous() }
	return nn.Context{Lengths: lengths, Bias: counts.Log(), Keys: byCluster(parts[0]), Values: byCluster(parts[1])}
}
