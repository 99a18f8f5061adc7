// Package linear holds the classifiers whose scores are linear in the features: svm, smo, svr, ridge
// and pls.
//
// They share one Classifier (linear.go), which scales a fit's rows into a design and hands it to the
// kind's solver (svm.go, ridge.go, pls.go). A solver sees the design through a space, which hides
// whether the examples or the features are fewer. Large ridge fits on overlapping rows are solved
// together instead (shared.go), and those of svm share a Gram matrix (shared_gram.go).
//
// The support vector machines take Newton steps, each value of c starting from the one before, and ridge is one
// such step. With up to 8192 examples, and up to 1.5 for each feature, a step factors their Gram matrix. Otherwise
// it factors the covariance of under 8192 features, or runs preconditioned conjugate gradients, whose time grows
// linearly with the examples. Where the Gram matrix is large, svm first tries splitting (svm_splitting.go).
package linear
