package feature

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"soundbite/encoder"
	"soundbite/encoder/signal"
	"soundbite/extract"
)

// Sources opens each of the user's encoders when an expression first needs it.
type Sources struct {
	signal   *extract.Source
	networks []*extract.Source
	open     func(location string) (encoder.Encoder, error)
}

var namedEncoder = regexp.MustCompile(`^([A-Za-z][\w-]*)=(.+)$`)

// SplitEncoder divides [NAME=]ENCODER.
func SplitEncoder(spec string) (name, location string) {
	if match := namedEncoder.FindStringSubmatch(spec); match != nil {
		return strings.ToLower(match[1]), match[2]
	}
	return "", spec
}

// NewSources takes encoders as [NAME=]ENCODER.
func NewSources(specs []string, open func(location string) (encoder.Encoder, error)) (*Sources, error) {
	var plain signal.Source
	s := &Sources{open: open, signal: &extract.Source{Location: "the acoustic front end", Encoder: plain, Info: plain.Info()}}
	for _, spec := range specs {
		name, location := SplitEncoder(spec)
		if len(specs) > 1 && (name == "" || slices.ContainsFunc(s.networks, func(n *extract.Source) bool { return n.Name == name })) {
			return nil, fmt.Errorf("encoder %s needs a name of its own among several (as in --encoder a=%s, tapped as a:block3)", spec, location)
		}
		s.networks = append(s.networks, &extract.Source{Name: name, Location: location})
	}
	return s, nil
}

// Opened returns the networks that have been needed.
func (s *Sources) Opened() []*extract.Source {
	return slices.DeleteFunc(slices.Clone(s.networks), func(n *extract.Source) bool { return n.Encoder == nil })
}

// Close frees all weights.
func (s *Sources) Close() (err error) {
	for _, source := range s.Opened() {
		err = errors.Join(err, source.Encoder.Close())
	}
	return err
}

// Networks opens the network of that name or, for "", all of them.
func (s *Sources) Networks(name string) (found []*extract.Source, err error) {
	for _, source := range s.networks {
		if name != "" && name != source.Name {
			continue
		}
		if source.Encoder == nil {
			opened, err := s.open(source.Location)
			if err != nil {
				return nil, err
			}
			source.Encoder, source.Info = opened, opened.Info()
		}
		found = append(found, source)
	}
	if len(found) == 0 {
		return nil, fmt.Errorf("no encoder is named %q (name one with --encoder %s=ENCODER)", name, name)
	}
	return found, nil
}

// Recogniser returns the one network, among those that Networks gives, that has letter scores.
func (s *Sources) Recogniser(name string) (*extract.Source, error) {
	networks, err := s.Networks(name)
	if err != nil {
		return nil, err
	}
	first := networks[0].Location
	networks = slices.DeleteFunc(networks, func(n *extract.Source) bool { return n.Info.Alphabet == nil })
	switch len(networks) {
	case 0:
		return nil, fmt.Errorf("%s gives no letter scores (pass a CTC or wav2letter model as --encoder)", first)
	case 1:
		return networks[0], nil
	}
	return nil, fmt.Errorf("several encoders are recognisers (choose one, as in asr(encoder=%s))", networks[0].Name)
}

// tap finds [NAME:]TAP.
func (s *Sources) tap(typed string) (*extract.Source, encoder.Tap, error) {
	if tap, ok := s.signal.Tap(typed); ok {
		return s.signal, tap, nil
	}
	owner, name := splitTap(typed)
	networks, err := s.Networks(owner)
	if err != nil {
		return nil, encoder.Tap{}, err
	}
	having := slices.DeleteFunc(slices.Clone(networks), func(n *extract.Source) bool { _, ok := n.Tap(name); return !ok })
	switch len(having) {
	case 0:
		n, taps := networks[0], networks[0].Info.Taps
		return nil, encoder.Tap{}, fmt.Errorf("%s has no tap %q (its taps run from %s to %s: see `soundbite taps %s`; acoustic, lld and wave need no encoder)",
			n.Location, name, taps[0].Name, taps[len(taps)-1].Name, n.Location)
	case 1:
		tap, _ := having[0].Tap(name)
		return having[0], tap, nil
	}
	return nil, encoder.Tap{}, fmt.Errorf("several encoders have a tap %s (say which, as in %s)", name, having[0].Qualified(name))
}

func splitTap(typed string) (owner, name string) {
	if owner, name, found := strings.Cut(typed, ":"); found {
		return owner, name
	}
	return "", typed
}

// Replacing returns the same sources, but for the encoder of one. It needs no closing.
func (s *Sources) Replacing(source *extract.Source, by encoder.Encoder) *Sources {
	replaced := *s
	replaced.networks = slices.Clone(s.networks)
	replaced.networks[slices.Index(s.networks, source)] = &extract.Source{Name: source.Name, Location: source.Location, Encoder: by, Info: by.Info()}
	return &replaced
}
