// Package split divides a corpus's clips into folds that share no speaker, and each fold's training clips into
// inner folds. Where speakers are not known, recordings or blocks of time take their place.
//
// A fold does not train on the sources that might be the rest of one that it scores, though it keeps a quarter of
// each class. In a split by column, a source ends where that column changes.
//
// Where labels go with speakers, every training set gets the same mix of labels:
//   - If a tenth of the classes' variance is between speakers, each drops speakers and then clips, until all have
//     the same counts.
//   - If half of a number's variance is, each drops up to two speakers to restore the mean.
//
// Either share counts only beyond what chance gives, and must pass an F test at 1 %, unless balancing is eager.
package split
