package experiment

import "runtime/debug"

// Version returns this build's version, which the Go tool derives from the repository's tag or commit.
func Version() string {
	info, ok := debug.ReadBuildInfo()
	if !ok {
		return "unknown"
	}
	for _, module := range info.Deps {
		if module.Path == "soundbite" {
			return module.Version
		}
	}
	return info.Main.Version
}
