package arff

// Kind is the type of an attribute.
type Kind int

// A date, and the type "unknown" that openSMILE gives a class, are read as a String.
const (
	Numeric Kind = iota
	Nominal
	String
)

// Attribute is a column.
type Attribute struct {
	Name string
	Kind Kind
	// Values lists what a Nominal attribute may hold.
	Values []string
}

// Header is what precedes the rows.
type Header struct {
	Relation   string
	Attributes []Attribute
}
