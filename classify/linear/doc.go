// Package linear holds the classifiers whose scores are linear in the features: svm, smo, svr, ridge
// and pls.
//
// They share one Classifier (linear.go), which scales a fit's rows into a design and hands it to the
// kind's solver (svm.go, ridge.go, pls.go). A solver sees the design through a space, which hides
// whether the examples or the features are fewer. Large ridge fits on overlapping rows are solved
// together instead (shared.go).
package linear
