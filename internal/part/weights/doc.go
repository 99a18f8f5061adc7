// Package weights reads a model folder as the transformers library saves it: settings, and tensors
// in safetensors or PyTorch files, which are mapped and not copied. Nothing in a file is executed.
package weights
