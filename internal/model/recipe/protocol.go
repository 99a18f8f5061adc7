package recipe

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"soundbite/internal/model/prediction"
)

const maxSeeds = 100

// Protocol says how systems are chosen among and judged.
type Protocol struct {
	Split      string `toml:"split,omitempty"`
	InnerFolds int    `toml:"inner-folds,omitempty"`
	// Balance is "eager" to balance the folds where labels go with speakers, even if chance alone may explain that,
	// or "never".
	Balance    string   `toml:"balance,omitempty"`
	Seeds      int      `toml:"seeds,omitempty"`
	By         []string `toml:"by,omitempty"`
	Submission string   `toml:"submission,omitempty"`
	// Stress also scores the held-out clips under each kind of degradation.
	Stress bool `toml:"stress,omitempty"`

	// Unit, Positive and Sensitivity ask for decisions: one for each value of a column, and a threshold
	// for one of two classes.
	Unit        string   `toml:"unit,omitempty"`
	Positive    string   `toml:"positive,omitempty"`
	Sensitivity float64  `toml:"sensitivity,omitempty"`
	Covariates  []string `toml:"covariates,omitempty"`
}

func (p Protocol) check() error {
	switch {
	case p.Seeds < 0 || p.Seeds > maxSeeds:
		return fmt.Errorf("--seeds is from 1 to %d", maxSeeds)
	case p.InnerFolds < 0 || p.InnerFolds == 1:
		return errors.New("--inner-folds is 2 or more")
	case !slices.Contains([]string{"", "eager", "never"}, p.Balance):
		return fmt.Errorf("--balance is eager or never, not %q", p.Balance)
	case p.Submission != "" && !slices.Contains(prediction.SubmissionFormats, p.Submission):
		return fmt.Errorf("--submission is %s, not %q", strings.Join(prediction.SubmissionFormats, " or "), p.Submission)
	case !(p.Sensitivity >= 0 && p.Sensitivity <= 1):
		return errors.New("--sensitivity is a share from 0 to 1, such as 0.9")
	case p.Sensitivity > 0 && p.Positive == "":
		return errors.New("--sensitivity needs --positive, to name the class that is to be found")
	}
	return nil
}
