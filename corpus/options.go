package corpus

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/unicode/norm"

	"soundbite/internal/format/table"
	"soundbite/internal/plumbing/lists"
	"soundbite/internal/plumbing/wording"
)

// fill sets each clip's fields from its columns.
func (c *Corpus) fill(options Options) error {
	if len(c.Clips) == 0 {
		return fmt.Errorf("%s lists no clips", c.Path)
	}
	c.target, c.group = c.column(cmp.Or(options.Target, "label")), c.groupColumns(options.Group)
	if options.Target != "" && c.target == "" {
		return c.noColumn(options.Target, "correct --target")
	}
	if slices.Contains(c.group, "") {
		c.group = nil
		if options.Group != "" {
			return c.noColumn(options.Group, "correct --group")
		}
	}
	for i := range c.Clips {
		clip := &c.Clips[i]
		clip.Label, clip.Text = table.Given(clip.Columns[c.target]), clip.Columns["text"]
		if parts := lists.Map(c.group, func(name string) string { return table.Given(clip.Columns[name]) }); !slices.Contains(parts, "") {
			clip.Speaker = strings.Join(parts, "/")
		}
	}
	return c.assignPartitions()
}

// apply fills the clips, keeps the rows asked for, and renames their labels.
func (c *Corpus) apply(options Options) (*Corpus, error) {
	if err := c.fill(options); err != nil {
		return nil, err
	}
	if err := c.checkTiers(options); err != nil {
		return nil, err
	}
	renamed, err := c.renamings(options.Map)
	if err != nil {
		return nil, err
	}
	if err := c.filter(options.Where); err != nil {
		return nil, err
	}
	c.rename(renamed)
	return c, joinSome(c.checkSpellings())
}

// applyToLabelled is apply for a corpus whose labels are going to be used.
func (c *Corpus) applyToLabelled(options Options) (*Corpus, error) {
	if _, err := c.apply(options); err != nil {
		return nil, err
	}
	c.noteParts(options.Where)
	if sentence := c.reusedIDs(); sentence != "" {
		c.Notes = append(c.Notes, sentence)
	}
	return c, c.undecided
}

// groupColumns has "" for each column that is not there.
func (c *Corpus) groupColumns(names string) []string {
	if column := c.column(cmp.Or(names, "speaker")); column != "" {
		return []string{column}
	}
	return lists.Map(strings.Split(names, ","), c.column)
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
		clip.Partition = partitionOf(cell)
		if clip.Partition == "" && cell != "" {
			problems = append(problems, fmt.Errorf("%s: %q is not a partition "+
				"(write train, dev or test, or rename the column)", clip.Origin, cell))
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
			hint := ""
			if name == "partition" {
				hint = " (correct --where or --partitions)"
			}
			return fmt.Errorf("--where %s matches no row of %s, where %s is %s%s", condition, c.Path, column,
				listValues(c.Clips, func(clip Clip) string { return clip.Columns[column] }), hint)
		}
		allowed[column] = append(allowed[column], value)
	}
	for column, values := range allowed {
		c.Clips = slices.DeleteFunc(c.Clips, func(clip Clip) bool {
			matches := slices.ContainsFunc(values, func(value string) bool { return clip.has(column, value) })
			return !matches && !clip.lacks(column)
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

func (c *Corpus) renamings(pairs []string) (map[string]string, error) {
	renamed := map[string]string{}
	for _, pair := range pairs {
		old, label, err := splitPair("--map", "OLD=NEW", pair)
		if err != nil {
			return nil, err
		}
		if earlier, twice := renamed[old]; twice && earlier != label {
			return nil, fmt.Errorf("--map renames %s to both %s and %s (keep one)", old, earlier, label)
		}
		renamed[old] = label
		if !slices.ContainsFunc(c.Clips, func(clip Clip) bool { return clip.Label != "" && (clip.Label == old || old == "*") }) {
			return nil, fmt.Errorf("--map %s matches no row of %s, whose labels are %s", pair, c.Path, listValues(c.Clips, byLabel))
		}
	}
	return renamed, nil
}

func (c *Corpus) rename(renamed map[string]string) {
	var undecided []error
	asked := map[string]bool{}
	for i, clip := range c.Clips {
		label, found := renamed[clip.Label]
		if !found && table.LooksMissing(clip.Label) && !asked[clip.Label] {
			asked[clip.Label] = true
			undecided = append(undecided, fmt.Errorf("%s: the label %s may be a missing value "+
				"(pass --map '%[2]s=?' if it is, or --map '%[2]s=%[2]s' if it is a class)",
				clip.Origin, clip.Label))
		}
		if !found && clip.Label != "" {
			label, found = renamed["*"]
		}
		if found {
			c.Clips[i].Label = table.Given(label)
		}
	}
	c.undecided = joinSome(undecided)
}

func values(clips []Clip, value func(Clip) string) []string {
	return slices.DeleteFunc(lists.Distinct(lists.Map(clips, value)), func(text string) bool { return text == "" })
}

func listValues(clips []Clip, value func(Clip) string) string {
	return cmp.Or(wording.Listed(values(clips, value)), "all empty")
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

// checkSpellings finds labels and speakers that are spelled almost alike, and so may or may not be one.
func (c *Corpus) checkSpellings() (problems []error) {
	if table.Measurements(values(c.Clips, byLabel)) { // 2.5 and 2.50 leave no doubt.
		spelled := map[string]string{}
		for i, clip := range c.Clips {
			// 1,500 may be another number than 1.5, so only zeros are made alike.
			key := table.Loose(clip.Label) + strconv.FormatBool(strings.Contains(clip.Label, ","))
			spelled[key] = cmp.Or(spelled[key], clip.Label)
			c.Clips[i].Label = spelled[key]
		}
	} else {
		problems = c.nearMisses("label", "spell them alike, or join them with --map", byLabel)
	}
	if slices.Contains(c.group, "file") {
		return problems
	}
	return append(problems, c.nearMisses("speaker", "spell them alike, or give them distinct names", func(clip Clip) string { return clip.Speaker })...)
}

func (c *Corpus) nearMisses(what, fix string, value func(Clip) string) []error {
	var problems []error
	seen, first := map[string]bool{}, map[string]Clip{}
	for _, clip := range c.Clips {
		if seen[value(clip)] {
			continue
		}
		seen[value(clip)] = true
		key := table.Loose(value(clip))
		if other, found := first[key]; found {
			problems = append(problems, fmt.Errorf("%s: %s %q differs only in case, spacing, punctuation or zeros from %q at %s "+
				"(%s)",
				clip.Origin, what, value(clip), value(other), other.Origin, fix))
		} else {
			first[key] = clip
		}
	}
	return problems
}
