package experiment

// version is set by scripts/build, from the repository's tag or commit.
var version = "devel"

// Version returns this build's version.
func Version() string { return version }
