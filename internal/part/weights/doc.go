// Package weights reads a model folder as the transformers library saves it: settings, and tensors
// in safetensors or PyTorch files, which are mapped and not copied. Nothing in a file is executed.
//
// The encoders read these files:
//   - config.json, for the geometry. Activations other than GELU, adapter_attn_dim and conv_pos_batch_norm are not
//     supported.
//   - processor_config.json, else preprocessor_config.json, for do_normalize and the sampling rate. If neither
//     gives them, the waveform is normalised, as in transformers.
//   - model.safetensors, else pytorch_model.bin, or shards of either with their index, in float16, bfloat16,
//     float32 or float64. "module." and "_orig_mod." in names are ignored. A .bin file must hold only a dictionary
//     of tensors, and a missing or misshapen tensor is refused by name.
//   - vocab.json and tokenizer_config.json, for a recogniser's tokens and word boundary.
//
// The limits are 256 blocks, 64 heads, a width of 65,536, 2³¹ values a tensor, 1000 shards, and 16 MiB for a JSON
// file or a header.
package weights
