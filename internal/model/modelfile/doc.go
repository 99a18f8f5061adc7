// Package modelfile stores a trained model: an uncompressed zip archive of a header, a recipe and weights. That
// describes the first target. Each further one is such an archive inside it.
//
// A damaged file or a later format is refused. The members are:
//   - recipe.toml: the system, with one feature set, pooling and classifier
//   - weights.f32: every matrix, end to end and row by row, as little-endian float32
//   - tuned.json, tuned.f32: after fine-tuning, the changed weights' names and sizes, and their values in the order
//     of the names
//   - soundbite-model.json: the header
//
// The header gives each matrix as first, rows and cols, where first counts values from the start of weights.f32.
// Its keys are:
//   - version, soundbite: the format's version, and that of the program that wrote it
//   - classes: in the order of the scores, or null for a regression
//   - setting: what the inner folds chose, such as alpha=3
//   - checksums, columns: checksums of each encoder and the language model; and of the features' names
//   - state: the features' matrices by name, which are sketches, codebooks, mixtures and selections
//   - calibration: the softmax's temperature, fitted on the inner folds' speakers or on five parts of a lone
//     speaker's clips
//   - familiar: the training features' centres, scales and axes (subspace), and the greatest familiar distance
//   - score_spread: the variance of the training clips' scores, in a model that adapts
//   - needs_signal: whether silence gets no class
//   - decision, threshold: the rule for two classes
//   - target: the column predicted, among several
//   - members: the classifier's kind and weights, once for each operand of a vote
package modelfile
