package finetune

import (
	"math"
	"math/rand/v2"

	"soundbite/nn"
	"soundbite/torch"
)

// trainee is a copy of a network, with tensors to train in its top.
type trainee struct {
	network
	names      []string
	parameters []torch.Tensor
}

func (t *Top) newTrainee(random *rand.Rand) *trainee {
	n := &trainee{network: copyOf(t.Source.Encoder)}
	for depth := t.base + 1; depth <= t.last; depth++ {
		for _, p := range n.weights(depth) {
			if t.options.Rank == 0 {
				own := torch.Compute(func() torch.Tensor { return p.Load().Contiguous().Clone() })
				*p = nn.Variable(p.Name, n.add(p.Name, own))
			} else if weight := p.Tensor(); len(weight.Shape()) > 1 && weight.Size(0) > 1 {
				n.addFactors(p, weight, t.options.Rank, random)
			}
		}
	}
	return n
}

func (n *trainee) add(name string, value torch.Tensor) torch.Tensor {
	n.names, n.parameters = append(n.names, name), append(n.parameters, value.RequireGrad())
	return n.parameters[len(n.parameters)-1]
}

// addFactors starts them as Hu et al.'s code does: their product is zero.
func (n *trainee) addFactors(p *nn.Parameter, weight torch.Tensor, rank int, random *rand.Rand) {
	inputs := weight.Select(0, 0).Reshape(-1).Size(0)
	drawn := make([]float32, rank*inputs)
	for i := range drawn {
		drawn[i] = (2*random.Float32() - 1) / float32(math.Sqrt(float64(inputs)))
	}
	up := n.add(p.Name+upSuffix, torch.Zeros(weight.Size(0), rank))
	down := n.add(p.Name+downSuffix, torch.From(drawn, rank, inputs))
	*p = p.WithFactors(up, down)
}

func (n *trainee) values() Weights {
	w := Weights{}
	for i, name := range n.names {
		w[name] = torch.Values[float32](n.parameters[i])
	}
	return w
}
