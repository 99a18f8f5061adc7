// Package transform holds what stands between extracted features and a classifier: bags of audio
// words, Fisher vectors, feature selection, normalisation, and adaptation to speakers.
//
// A clip is a matrix whose rows are its frames or chunks. A [Transform] is fitted on the training
// clips of each fold, and all that it learns is a [State] of plain matrices. Results depend on the
// clips, their order and the seed, never on the number of cores.
package transform
