package weights

import (
	"soundbite/nn"
	"soundbite/torch"
)

// Parameter takes a tensor as a frozen weight, whose forms last until the checkpoint closes.
func (m Module) Parameter(name string, shape ...int) nn.Parameter {
	return m.Computed(name, m.Take(name, shape...).Load)
}

// Computed is Parameter for a weight that is not stored as it is used.
func (m Module) Computed(name string, compute func() torch.Tensor) nn.Parameter {
	return nn.Frozen(m.prefix+name, &m.checkpoint.store, compute)
}

// Linear takes the module's weight and bias.
func (m Module) Linear(in, out int, activation nn.Activation) nn.Linear {
	return nn.Linear{Weight: m.Parameter("weight", out, in), Bias: m.Parameter("bias", out), Activation: activation}
}

// LayerNorm takes the module's weight and bias.
func (m Module) LayerNorm(width int, epsilon float64) nn.LayerNorm {
	return nn.LayerNorm{Weight: m.Parameter("weight", width), Bias: m.Parameter("bias", width), Epsilon: epsilon}
}

// Attention takes the module's four projections. Checksums depend on the order. The keys' bias is left,
// since it adds the same to all scores of a query, which softmax cancels.
func (m Module) Attention(width, heads int) nn.Attention {
	a := nn.Attention{Heads: heads}
	a.Query.Weight = m.Parameter("q_proj.weight", width, width)
	a.Key.Weight = m.Parameter("k_proj.weight", width, width)
	a.Value.Weight = m.Parameter("v_proj.weight", width, width)
	a.Query.Bias, a.Value.Bias = m.Parameter("q_proj.bias", width), m.Parameter("v_proj.bias", width)
	a.Output = m.Sub("out_proj").Linear(width, width, nn.Identity)
	return a
}
