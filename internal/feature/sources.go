package feature

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"soundbite/encoder"
	"soundbite/encoder/signal"
)

// Source is an open encoder.
type Source struct {
	// Name is what expressions call it, and Location what the user gave to find it.
	Name, Location string
	Encoder        encoder.Encoder
	Info           encoder.Info
}

// Sources opens each of the user's encoders when an expression first needs it.
type Sources struct {
	signal   *Source
	networks []*Source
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
	s := &Sources{open: open, signal: &Source{Location: "the acoustic front end", Encoder: plain, Info: plain.Info()}}
	for _, spec := range specs {
		name, location := SplitEncoder(spec)
		if len(specs) > 1 && (name == "" || slices.ContainsFunc(s.networks, func(n *Source) bool { return n.Name == name })) {
			return nil, fmt.Errorf("encoder %s needs a name of its own among several (as in --encoder a=%s, tapped as a:block3)", spec, location)
		}
		s.networks = append(s.networks, &Source{Name: name, Location: location})
	}
	return s, nil
}

// Opened returns the networks that have been needed.
func (s *Sources) Opened() []*Source {
	return slices.DeleteFunc(slices.Clone(s.networks), func(n *Source) bool { return n.Encoder == nil })
}

// Close frees all weights.
func (s *Sources) Close() (err error) {
	for _, source := range s.Opened() {
		err = errors.Join(err, source.Encoder.Close())
	}
	return err
}

// Networks opens the network of that name or, for "", all of them.
func (s *Sources) Networks(name string) (found []*Source, err error) {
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
func (s *Sources) Recogniser(name string) (*Source, error) {
	networks, err := s.Networks(name)
	if err != nil {
		return nil, err
	}
	first := networks[0].Location
	networks = slices.DeleteFunc(networks, func(n *Source) bool { return n.Info.Alphabet == nil })
	switch len(networks) {
	case 0:
		return nil, fmt.Errorf("%s gives no letter scores (pass a CTC or wav2letter model as --encoder)", first)
	case 1:
		return networks[0], nil
	}
	return nil, fmt.Errorf("several encoders are recognisers (choose one, as in asr(encoder=%s))", networks[0].Name)
}

// tap finds [NAME:]TAP.
func (s *Sources) tap(typed string) (*Source, encoder.Tap, error) {
	if tap, ok := s.signal.tap(typed); ok {
		return s.signal, tap, nil
	}
	owner, name := splitTap(typed)
	networks, err := s.Networks(owner)
	if err != nil {
		return nil, encoder.Tap{}, err
	}
	having := slices.DeleteFunc(slices.Clone(networks), func(n *Source) bool { _, ok := n.tap(name); return !ok })
	switch len(having) {
	case 0:
		n, taps := networks[0], networks[0].Info.Taps
		return nil, encoder.Tap{}, fmt.Errorf("%s has no tap %q (its taps run from %s to %s: see `soundbite taps %s`; acoustic, lld and wave need no encoder)",
			n.Location, name, taps[0].Name, taps[len(taps)-1].Name, n.Location)
	case 1:
		tap, _ := having[0].tap(name)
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

func (s *Source) tap(name string) (encoder.Tap, bool) {
	if target, ok := s.Info.Aliases[name]; ok {
		name = target
	}
	i := slices.IndexFunc(s.Info.Taps, func(tap encoder.Tap) bool { return tap.Name == name })
	if i < 0 {
		return encoder.Tap{}, false
	}
	return s.Info.Taps[i], true
}

// Qualified returns what expressions call one of the source's taps.
func (s *Source) Qualified(tap string) string {
	if s.Name == "" {
		return tap
	}
	return s.Name + ":" + tap
}
