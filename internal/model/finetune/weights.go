package finetune

import (
	"fmt"
	"maps"
	"slices"

	"soundbite/encoder"
	"soundbite/internal/plumbing/checksum"
	"soundbite/matrix"
	"soundbite/nn"
	"soundbite/torch"
)

// Weights holds values by their names in the checkpoint. Their shapes are the encoder's to know.
type Weights map[string][]float32

// Under LoRA a weight W has two factors in its place, and becomes W + up·down.
const upSuffix, downSuffix = ".up", ".down"

// Encoder is an encoder with tuned weights.
type Encoder struct {
	network
	info  encoder.Info
	store torch.Store
	// base, if any, is closed with it.
	base encoder.Encoder
}

// In returns an encoder that has the weights in place of some of base's. The caller must Close it, before base.
func (w Weights) In(base encoder.Encoder) (*Encoder, error) {
	e := &Encoder{network: copyOf(base), info: base.Info()}
	if e.network == nil {
		return nil, errUntunable
	}
	unused := len(w)
	for depth := range e.info.Taps {
		for _, p := range e.weights(depth) {
			original, values, up, down := *p, w[p.Name], w[p.Name+upSuffix], w[p.Name+downSuffix]
			if values != nil {
				unused--
				*p = nn.Frozen(p.Name, &e.store, func() torch.Tensor {
					return torch.From(values).Reshape(original.Load().Shape()...)
				})
			} else if up != nil && down != nil {
				unused -= 2
				*p = nn.Frozen(p.Name, &e.store, func() torch.Tensor {
					return nn.LowRank(original.Load(), torch.From(up), torch.From(down))
				})
			}
		}
	}
	if unused > 0 {
		return nil, fmt.Errorf("%d of the fine-tuned weights have no place in their encoder (train the model again)", unused)
	}
	for _, name := range w.names() {
		e.info.Checksum = checksum.Of(e.info.Checksum, name, checksum.Bytes(matrix.Vector(w[name]).Bytes()))
	}
	return e, nil
}

func (w Weights) names() []string { return slices.Sorted(maps.Keys(w)) }

// Info is that of the base, with a checksum of its own.
func (e *Encoder) Info() encoder.Info { return e.info }

// Close frees the weights.
func (e *Encoder) Close() (err error) {
	e.store.Free()
	if e.base != nil {
		err = e.base.Close()
	}
	return err
}

// halfway returns the mean of the tuned weights and those that the encoder came with. It runs on a worker.
func (t *Top) halfway(tuned Weights) Weights {
	mean, original := maps.Clone(tuned), copyOf(t.Source.Encoder)
	for depth := t.base + 1; depth <= t.last; depth++ {
		for _, p := range original.weights(depth) {
			torch.Scoped(func() {
				if values := tuned[p.Name]; values != nil {
					mean[p.Name] = torch.Values[float32](torch.From(values).Add(p.Load().Reshape(-1)).Mul(0.5))
				} else if up := tuned[p.Name+upSuffix]; up != nil {
					mean[p.Name+upSuffix] = torch.Values[float32](torch.From(up).Mul(0.5))
				}
			})
		}
	}
	return mean
}
