// Package nn holds the layers that networks are written over. A layer is a struct of named weights,
// and its Forward is differentiable.
//
// Activations are matrices with a row for each frame. Several sequences lie end to end in one matrix,
// without padding, and the layers that look across frames are told their lengths.
//
// Layers are values. A copy shares the frozen weights of the original, and can be given trainable ones
// without changing it. Outside torch.WithGrad, a frozen layer runs in the packed, fused or 8-bit form
// that suits the worker's device and precision.
//
// As under PyTorch's autocast, products may be bfloat16 below float32's precision, and norms are float32.
package nn
