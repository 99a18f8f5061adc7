// Package transform holds what stands between extracted features and a classifier: bags of audio
// words, Fisher vectors, feature selection, normalisation, and adaptation to speakers.
//
// A clip is a matrix whose rows are its frames or chunks. A [Transform] is fitted on the training
// clips of each fold, and all that it learns is a [State] of plain matrices. Results depend on the
// clips, their order and the seed, never on the number of cores.
//
// # Words and Fisher vectors
//
// Both learn from at most 32,768 standardised frames, drawn by the seed from at most 2048 clips. A bag draws random
// frames as its words, and gives log10(count + 1) of the frames nearest to each; the acoustic descriptors have a
// codebook for each of their 8 groups. Fisher vectors reduce the frames by PCA, and fit a mixture of diagonal
// Gaussians. For T frames with posteriors γ and z = (x − μ)/σ, a component of weight w gives Σ γz / (T√w) in the
// vector's first half, and Σ γ(z² − 1) / (T√(2w)) in its second.
//
// # Adaptation
//
// It comes after cbp, boaw and fisher, and before select, power and l2. Training refuses a speaker who has one
// label on 90 % of the clips, unless the others come within 20 points of that. To find unnamed speakers, the
// training speakers teach it what varies within a voice. Ward's method then makes at most 409 groups of the new
// clips, by a threshold that was chosen on emodb and nemo. A group that varies too little in the way that the
// labels do is one class rather than one voice, and joins the others.
package transform
