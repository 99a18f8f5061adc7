package corpus

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"

	"soundbite/internal/table"
)

// apply filters the rows, and fills each clip's fields from its columns.
func (c *Corpus) apply(options Options) (*Corpus, error) {
	if len(c.Clips) == 0 {
		return nil, fmt.Errorf("%s lists no clips", c.Path)
	}
	c.target, c.group = c.column(cmp.Or(options.Target, "label")), c.column(cmp.Or(options.Group, "speaker"))
	if options.Target != "" && c.target == "" {
		return nil, c.noColumn(options.Target, "correct --target")
	}
	if options.Group != "" && c.group == "" {
		return nil, c.noColumn(options.Group, "correct --group")
	}
	if err := c.assignPartitions(); err != nil {
		return nil, err
	}
	for i := range c.Clips {
		clip := &c.Clips[i]
		clip.Speaker, clip.Label, clip.Text = table.Given(clip.Columns[c.group]), table.Given(clip.Columns[c.target]), clip.Columns["text"]
	}
	if err := c.rename(options.Map); err != nil {
		return nil, err
	}
	if err := c.filter(options.Where); err != nil {
		return nil, err
	}
	return c, joinSome(slices.Concat(
		c.nearMisses("label", "spell them alike, or join them with --map", func(clip Clip) string { return clip.Label }),
		c.nearMisses("speaker", "spell them alike, or give them distinct names", func(clip Clip) string { return clip.Speaker })))
}

var partitionNames = map[string]string{
	"train": Train, "training": Train,
	"dev": Dev, "devel": Dev, "development": Dev, "val": Dev, "valid": Dev, "validation": Dev,
	"test": Test, "testing": Test, "eval": Test, "evaluation": Test,
}

// partitionOf reads the first word, so that train-clean-100 and test_0001.wav have one.
func partitionOf(name string) string {
	name = strings.ToLower(name)
	if end := strings.IndexFunc(name, func(r rune) bool { return r < 'a' || r > 'z' }); end >= 0 {
		name = name[:end]
	}
	return partitionNames[name]
}

func (c *Corpus) assignPartitions() error {
	var problems []error
	for i := range c.Clips {
		clip := &c.Clips[i]
		cell := clip.Columns["partition"]
		if clip.Partition = partitionOf(cell); clip.Partition == "" && cell != "" {
			problems = append(problems, fmt.Errorf("%s: %q is not a partition (write train, dev or test, or rename the column)", clip.Origin, cell))
		}
	}
	return joinSome(problems)
}

func splitPair(flag, form, pair string) (left, right string, err error) {
	// The left side may itself start with =.
	at := strings.Index(pair[min(1, len(pair)):], "=") + 1
	if at == 0 {
		return "", "", fmt.Errorf("%s %s: write it as %s", flag, pair, form)
	}
	return tidy(pair[:at]), tidy(pair[at+1:]), nil
}

func tidy(text string) string { return norm.NFC.String(strings.TrimSpace(text)) }

func (c *Corpus) filter(conditions []string) error {
	allowed := map[string][]string{}
	for _, condition := range conditions {
		name, value, err := splitPair("--where", "COLUMN=VALUE", condition)
		if err != nil {
			return err
		}
		column := c.column(name)
		if column == "" {
			return c.noColumn(name, "correct --where or --partitions")
		}
		if !slices.ContainsFunc(c.Clips, func(clip Clip) bool { return clip.has(column, value) }) {
			return fmt.Errorf("--where %s matches no row of %s, where %s is %s", condition, c.Path, column,
				c.listValues(func(clip Clip) string { return clip.Columns[column] }))
		}
		allowed[column] = append(allowed[column], value)
	}
	for column, values := range allowed {
		c.Clips = slices.DeleteFunc(c.Clips, func(clip Clip) bool {
			return !slices.ContainsFunc(values, func(value string) bool { return clip.has(column, value) })
		})
	}
	if len(c.Clips) == 0 {
		return fmt.Errorf("no row of %s has %s together", c.Path, strings.Join(conditions, " and "))
	}
	return nil
}

func (c Clip) has(column, value string) bool {
	return c.Columns[column] == value || column == "partition" && c.Partition != "" && c.Partition == partitionNames[value]
}

func (c *Corpus) rename(pairs []string) error {
	renamed := map[string]string{}
	for _, pair := range pairs {
		old, label, err := splitPair("--map", "OLD=NEW", pair)
		if err != nil {
			return err
		}
		if earlier, twice := renamed[old]; twice && earlier != label {
			return fmt.Errorf("--map renames %s to both %s and %s (keep one)", old, earlier, label)
		}
		renamed[old] = label
		if !slices.ContainsFunc(c.Clips, func(clip Clip) bool { return clip.Label != "" && (clip.Label == old || old == "*") }) {
			return fmt.Errorf("--map %s matches no row of %s, whose labels are %s", pair, c.Path,
				c.listValues(func(clip Clip) string { return clip.Label }))
		}
	}
	for i, clip := range c.Clips {
		label, found := renamed[clip.Label]
		if !found && clip.Label != "" {
			label, found = renamed["*"]
		}
		if found {
			c.Clips[i].Label = table.Given(label)
		}
	}
	return nil
}

func (c *Corpus) listValues(value func(Clip) string) string {
	const shown = 12
	values := slices.Sorted(maps.Keys(groupBy(c.Clips, value)))
	if len(values) > shown {
		values = append(values[:shown], "...")
	}
	return cmp.Or(strings.Join(values, ", "), "all empty")
}

// groupBy leaves out clips whose key is empty.
func groupBy(clips []Clip, key func(Clip) string) map[string][]Clip {
	groups := map[string][]Clip{}
	for _, clip := range clips {
		if name := key(clip); name != "" {
			groups[name] = append(groups[name], clip)
		}
	}
	return groups
}

// nearMisses finds values that are spelled almost alike, and so may or may not be one.
func (c *Corpus) nearMisses(what, fix string, value func(Clip) string) []error {
	var problems []error
	seen, first, folder := map[string]bool{}, map[string]Clip{}, cases.Fold()
	for _, clip := range c.Clips {
		if seen[value(clip)] {
			continue
		}
		seen[value(clip)] = true
		words := strings.Fields(strings.ReplaceAll(norm.NFKC.String(value(clip)), "_", " "))
		key := folder.String(strings.TrimSuffix(strings.Join(words, " "), "."))
		if other, found := first[key]; found {
			problems = append(problems, fmt.Errorf("%s: %s %q differs only in case, spacing or a full stop from %q at %s (%s)",
				clip.Origin, what, value(clip), value(other), other.Origin, fix))
		} else {
			first[key] = clip
		}
	}
	return problems
}
