package hub

import (
	"cmp"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// setPath returns the path in a variable, joined to more parts. It is empty if the variable is.
func setPath(variable string, parts ...string) string {
	path := os.Getenv(variable)
	if path == "" {
		return ""
	}
	if rest, found := strings.CutPrefix(path, "~/"); found {
		path = filepath.Join(os.Getenv("HOME"), rest)
	}
	return filepath.Join(os.ExpandEnv(path), filepath.Join(parts...))
}

// inHome returns a path in the folder that huggingface_hub calls its home.
func inHome(name string) string {
	return cmp.Or(setPath("HF_HOME", name), setPath("XDG_CACHE_HOME", "huggingface", name), setPath("HOME", ".cache", "huggingface", name))
}

func cacheDir() (string, error) {
	dir := cmp.Or(setPath("HF_HUB_CACHE"), setPath("HUGGINGFACE_HUB_CACHE"), inHome("hub"))
	if dir == "" {
		return "", errors.New("no folder for models, as HOME is not set (set HF_HOME)")
	}
	return dir, nil
}

// token returns the user's: that of the environment, or else the one that `hf auth login` stored.
func token() string {
	if isOn(os.Getenv("HF_HUB_DISABLE_IMPLICIT_TOKEN")) {
		return ""
	}
	stored, _ := os.ReadFile(cmp.Or(setPath("HF_TOKEN_PATH"), inHome("token")))
	return strings.TrimSpace(cmp.Or(os.Getenv("HF_TOKEN"), os.Getenv("HUGGING_FACE_HUB_TOKEN"), string(stored)))
}

func isOffline() bool {
	return isOn(cmp.Or(os.Getenv("HF_HUB_OFFLINE"), os.Getenv("TRANSFORMERS_OFFLINE")))
}

func isOn(value string) bool {
	return slices.Contains([]string{"1", "on", "yes", "true"}, strings.ToLower(value))
}
