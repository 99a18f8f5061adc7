// Package featurefile writes features as npy, CSV, ARFF and Parquet, and reads such tables back,
// whichever program wrote them.
//
// If no name in a table equals a clip's, the one that shares most of the path's end wins. The clip then gets:
//   - the file's rows, if the table has no times or only zeros, and the clip is the whole file
//   - the row with its start and end, within 6 ms
//   - the rows that cover it with no gap over 0.1 s, as a sequence
//   - its rows in the order of chunk, frameTime or frameIndex, if there is such a column
//
// Two different rows for one clip are an error, as is a value that is not finite. These columns are not features:
//   - a manifest's standard columns under any of their names, and any column that the corpus also has
//   - id, index, fold, frameTime, an unnamed column, and names that end in _id, _label or _class
//   - dates, and whole numbers that count ten or more rows or are called X or y
package featurefile
