package prediction

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"path"
	"strings"

	"soundbite/internal/format/arff"
	"soundbite/internal/plumbing/filename"
	"soundbite/internal/plumbing/lists"
)

// SubmissionFormats are those of the ComParE 2015 and the EAT 2018 challenge.
var SubmissionFormats = []string{"compare2015", "eat2018"}

// WriteSubmission writes every row in one of the SubmissionFormats. If a row does not fit the
// format, nothing is written.
func WriteSubmission(w io.Writer, format string, p Table) error {
	switch format {
	case "compare2015":
		return p.writeCompare2015(w)
	case "eat2018":
		return p.writeEAT2018(w)
	}
	return fmt.Errorf("a submission's format is %s, not %q", strings.Join(SubmissionFormats, " or "), format)
}

// submittedNames returns each row's file name without its folder, by which a challenge knows it.
func (p Table) submittedNames() ([]string, error) {
	if len(p.Classes) == 0 {
		return nil, errors.New("a submission holds classes, but this model predicts numbers (leave out --submission)")
	}
	return lists.Map(p.Rows, submittedName), CheckSubmittable(p.Rows)
}

func submittedName(row Row) string { return path.Base(filename.Clean(row.File)) }

// CheckSubmittable refuses rows that a submission cannot tell apart.
func CheckSubmittable(rows []Row) error {
	first := map[string]Row{}
	for _, row := range rows {
		name := filename.Stem(submittedName(row))
		if other, twice := first[name]; twice {
			return fmt.Errorf("--submission has one row for each file name, so it cannot tell %s from %s "+
				"(predict files with distinct names, without segments or --window)", other.Clip(), row.Clip())
		}
		first[name] = row
	}
	return nil
}

func (p Table) writeCompare2015(w io.Writer) error {
	names, err := p.submittedNames()
	if err != nil {
		return err
	}
	header := arff.Header{Relation: "ComParE2015_Eating_Predictions", Attributes: []arff.Attribute{
		{Name: "name", Kind: arff.String}, {Name: "class", Kind: arff.Nominal, Values: p.Classes}}}
	scoreNames := p.scoreNames()
	for _, name := range scoreNames {
		header.Attributes = append(header.Attributes, arff.Attribute{Name: name, Kind: arff.Numeric})
	}
	out := arff.NewWriter(w, header)
	for i, row := range p.Rows {
		if !filename.IsAudio(names[i]) {
			names[i] += ".wav"
		}
		// A clip without signal has no class or scores, which ARFF writes as missing.
		cells := append([]any{names[i]}, make([]any, 1+len(scoreNames))...)
		if row.Predicted != "" {
			cells = []any{names[i], row.Predicted, lists.Map(row.Scores, func(score float64) float32 { return float32(score) })}
		}
		if err := out.Write(cells...); err != nil {
			return err
		}
	}
	return out.Flush()
}

func (p Table) writeEAT2018(w io.Writer) error {
	names, err := p.submittedNames()
	if err != nil {
		return err
	}
	var text bytes.Buffer
	for i, row := range p.Rows {
		if strings.ContainsAny(names[i]+row.Predicted, "';\r\n") {
			return fmt.Errorf("%s, predicted as %s: eat2018 cannot hold a quote, a semicolon or a line break (rename it)", row.File, row.Predicted)
		}
		fmt.Fprintf(&text, "'%s';'%s'\n", filename.Stem(names[i]), row.Predicted)
	}
	_, err = text.WriteTo(w)
	return err
}
