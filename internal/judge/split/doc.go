// Package split divides a corpus's clips into folds that share no speaker, and each fold's training clips into
// inner folds. Where speakers are not known, recordings or blocks of time take their place.
package split
