// Package featurefile writes features as npy, CSV, ARFF and Parquet, and reads such tables back,
// whichever program wrote them.
package featurefile
